#!/usr/bin/python3
"""Uses pages in headless Chromium as a person would, with keys, a pointer and reloads.

Usage: browser_test.py CYBER_PERF [unittest's arguments]

What a page shows is compared with the JSON report, the text, and `explain`.
Debian installs Selenium for the interpreter that the first line names.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, "cyber/tools/cyber_perf/testing")
from text_traces import EPOCH_NS, MS, SECOND, US, Trace, write_system  # noqa: E402

try:
    from selenium import webdriver
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None

CYBER_PERF = os.path.abspath(sys.argv[1])
TESTDATA = Path("cyber/tools/cyber_perf/testdata").absolute()

CHAIN = "--chain=/lidar,/plan"
SPIKE_SEQ = 3217
HELD_UP_SEQ = 1000
SCRIPT = "</script></title><script>window.injected=1</script><!--"
IMAGE = '<img src=x onerror="window.injected=1">'


def write_drive(folder, work_ns=5 * MS):
    """Writes ten minutes at 10 Hz, with one fault of each kind that a chart must show."""
    chance = random.Random(2)
    pause = f"begin_ns: {EPOCH_NS + 400 * SECOND} end_ns: {EPOCH_NS + 460 * SECOND}"
    driver, planner = Trace("driver"), Trace("planner")
    logger = Trace("logger", f"pauses {{ {pause} }}")
    for seq in range(1, 6001):
        sent_ns = seq * 100 * MS + chance.randrange(500 * US)
        for channel in ["/lidar", "/radar", "/gps"] + ["/status"] * (seq <= 3000):
            driver.send(channel, seq, sent_ns)
        arrived_ns = sent_ns + (60 * MS if seq == SPIKE_SEQ else MS + chance.randrange(200 * US))
        planner.receive("/lidar", seq, arrived_ns)
        begin_ns = arrived_ns + 50 * US
        if seq == HELD_UP_SEQ:
            planner.run("map", sent_ns, sent_ns + 10 * US, sent_ns + 40 * MS, processor=0)
            begin_ns = sent_ns + 40 * MS + 50 * US
        end_ns = begin_ns + work_ns + chance.randrange(MS)
        planner.run("planner_/lidar", arrived_ns, begin_ns, end_ns, processor=0)
        planner.send("/plan", seq, end_ns - 10 * US)
        driver.receive("/plan", seq, end_ns + 300 * US)
        if not 1200 < seq <= 1500:
            planner.receive("/radar", seq, sent_ns + (7 * MS if seq == 5900 else 2 * MS))
        if not 400 * SECOND <= sent_ns + MS <= 460 * SECOND:
            logger.receive("/gps", seq, sent_ns + MS)
    for trace in driver, planner, logger:
        trace.write(folder, 600 * SECOND + 50 * MS)


def write_hostile(folder):
    trace = Trace("<b>", f"marks {{ stamp_ns: {EPOCH_NS + 2 * MS} reason: '{SCRIPT}' }}")
    for seq in range(1, 4):
        for channel in [SCRIPT, "\udcff\x1b[31m", "it's a #&= $(name)", "__proto__"]:
            trace.send(channel, seq, seq * MS)
            trace.receive(channel, seq, seq * MS + seq * US)
        trace.run(IMAGE, seq * MS, seq * MS + US, seq * MS + 500 * US)
    trace.write(folder, 5 * MS)


def cyber_perf(*arguments):
    return subprocess.run(
        [CYBER_PERF, *map(str, arguments)], check=True, capture_output=True, text=True
    ).stdout


def offset(stamp_ns):
    return f"+{(int(stamp_ns) - EPOCH_NS) // MS / 1000:.3f} s"


def words(text):
    return " ".join(text.split())


def named(entries, name):
    return next(entry for entry in entries if entry["name"] == name)


def setUpModule():
    global browser, report
    scratch = tempfile.TemporaryDirectory(dir=os.getenv("TEST_TMPDIR"))
    unittest.addModuleCleanup(scratch.cleanup)
    os.chdir(scratch.name)
    write_drive(Path("drive"))
    write_system(Path("many"), channels=150, messages=20, period_ns=SECOND)
    cyber_perf("report", CHAIN, "--out=drive.html", "drive")
    cyber_perf("report", "--out=many.html", "many")
    report = json.loads(cyber_perf("report", CHAIN, "--format=json", "--verbose", "drive"))

    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    for flag in flags.split() + ["disable-component-update", "disable-sync"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Its sandbox refuses to start as root.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # Chromium's sockets need a shorter path than Bazel's temporary directory has.
    environment = {**os.environ, "HOME": scratch.name, "TMPDIR": "/tmp"}
    browser = webdriver.Chrome(
        service=Service(shutil.which("chromedriver"), env=environment), options=options
    )
    unittest.addModuleCleanup(browser.quit)


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(selector, within=None):
    return browser.execute_script(
        "return [...(arguments[1] ?? document).querySelectorAll(arguments[0])]"
        "    .map((node) => node.textContent)",
        selector,
        within,
    )


def press(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def centred(element):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def click(text, within=None):
    path = f".//*[self::a or self::button][normalize-space()='{text}']"
    centred((within or browser).find_element(By.XPATH, path)).click()


def set_theme(theme):
    features = [{"name": "prefers-color-scheme", "value": theme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class Sheet:
    def __init__(self, title):
        self.element = find(f".sheet [aria-label^='{title}']")

    def rows(self):
        return browser.execute_script(
            "return [...arguments[0].querySelectorAll('tbody tr:not(.detail)')]"
            "    .map((row) => [...row.cells].map((cell) => cell.textContent))",
            self.element,
        )

    def column(self, title):
        index = texts("thead th", self.element).index(title)
        return [row[index] for row in self.rows()]


class Chart:
    """Its x is in microseconds from the origin, if it is a chart over time."""

    def __init__(self, title):
        self.canvas = centred(find(f"canvas[aria-label^='{title}']"))

    def ask(self, expression, *arguments):
        return browser.execute_script(
            f"const chart = Chart.getChart(arguments[0]); return {expression}",
            self.canvas,
            *arguments,
        )

    def data(self, dataset=0):
        return self.ask(f"chart.data.datasets[{dataset}].data")

    def readout(self):
        return self.canvas.find_element(By.XPATH, "../../p[@class='readout']").text

    def point_at(self, x, y, actions=None):
        """Returns actions that move the pointer to those values."""
        dx, dy = self.ask(
            "[chart.scales.x.getPixelForValue(arguments[1]) - chart.width / 2,"
            " chart.scales.y.getPixelForValue(arguments[2]) - chart.height / 2]",
            x,
            y,
        )
        actions = actions or ActionChains(browser, duration=0)
        return actions.move_to_element_with_offset(self.canvas, round(dx), round(dy))

    def read_all_by_keys(self):
        self.canvas.send_keys(Keys.HOME)
        lines = [self.readout()]
        while len(lines) < 2 or lines[-1] != lines[-2]:
            press(Keys.ARROW_RIGHT)
            lines.append(self.readout())
        return lines[:-1]


class PageTest(unittest.TestCase):
    def open(self, page="drive.html", width=1400):
        browser.get("about:blank")
        set_theme("light")
        browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False},
        )
        browser.get(f"file://{os.getcwd()}/{page}")

    def open_report(self, *arguments):
        cyber_perf("report", "--out=other.html", *arguments)
        self.open("other.html")

    def tearDown(self):
        self.assertEqual(browser.get_log("browser"), [])

    def assert_agrees_with_its_command(self):
        """Runs the command under the waterfall, which must print its steps and sentences."""
        printed = words(cyber_perf(*shlex.split(find("#moment .command").text)[1:]))
        self.assertIn(find("#moment .headline").text, printed)
        self.assertIn(texts("#moment p")[0], printed)
        times = zip(texts(".step td:nth-of-type(1)"), texts(".step td:nth-of-type(2)"))
        self.assertRegex(printed, ".*".join(re.escape(f" {time} {usual}") for time, usual in times))


class ChartsTest(PageTest):
    def test_the_highest_point_is_the_worst_message_and_opens_its_way(self):
        self.open("drive.html#show=channel:/lidar&at=1&seq=10")
        worst = named(report["channels"], "/lidar")["worst"]
        self.assertEqual(worst["seq"], str(SPIKE_SEQ))
        at_us = (int(worst["at_ns"]) - EPOCH_NS) // US
        chart = Chart("Latency over time")
        self.assertEqual(
            max(chart.data(), key=lambda point: point["y"] or 0), {"x": at_us, "y": 60 * MS}
        )
        chart.point_at(at_us + 1_000_000, 58 * MS).perform()
        self.assertTrue(
            chart.readout().startswith(f"60.0 ms, seq {SPIKE_SEQ} at {offset(worst['at_ns'])}")
        )
        ActionChains(browser).click().perform()
        self.assertRegex(find("#moment .headline").text, f"^Seq {SPIKE_SEQ} on /lidar.* 60.0 ms")
        self.assert_agrees_with_its_command()

    def test_each_step_of_the_json_has_its_maximum_in_the_chart(self):
        self.open("drive.html#show=chain:/lidar,/plan")
        series = report["chains"][0]["reaction_over_time"]
        # Few enough steps of the page lie in this window for each to be a point.
        browser.get(browser.current_url + "&from=300&to=340")
        drawn = {(point["x"], point["y"]) for point in Chart("Reaction time over").data()}
        peaks = {
            ((int(at_ns) - EPOCH_NS) // US, int(max_ns))
            for at_ns, max_ns in zip(series["max_at_ns"], series["max_ns"])
            if 301 * SECOND < int(at_ns) - EPOCH_NS < 339 * SECOND
        }
        self.assertGreater(len(peaks), 5)
        self.assertLessEqual(peaks, drawn)

    def test_a_histogram_has_the_counts_of_the_json_and_is_read_by_keys(self):
        self.open("drive.html#show=channel:/radar")
        buckets = named(report["channels"], "/radar")["latency"]["histogram"]
        chart = Chart("Distribution: Latency")
        self.assertEqual([n for n in chart.data() if n], [int(b["count"]) for b in buckets])
        self.assertEqual(
            chart.read_all_by_keys(),
            ["1.97 ms to 2.10 ms: 5,699 of 5,700", "6.82 ms to 7.34 ms: 1 of 5,700"],
        )

    def test_a_steady_rate_is_flat_at_any_zoom(self):
        for zoom in ["", "&from=100&to=103"]:
            self.open(f"drive.html#show=channel:/lidar{zoom}")
            rates = [point["y"] for point in Chart("Rate over time").data() if point["y"]]
            self.assertGreater(len(rates), 10)
            self.assertLess(max(abs(hz - 10) for hz in rates), 0.02)

    def test_the_load_is_that_of_the_json(self):
        self.open("drive.html#show=task:planner_/lidar")
        loads = [point["y"] for point in Chart("Load over time").data() if point["y"]]
        expected = named(report["tasks"], "planner_/lidar")["load"]
        self.assertAlmostEqual(sum(loads) / len(loads), expected, delta=expected / 50)

    def test_a_steady_load_does_not_swing(self):
        trace = Trace("steady")
        for period in range(200):
            due_ns = period * 100 * MS
            trace.run("worker", due_ns, due_ns, due_ns + 30 * MS)
        trace.write(Path("steady"), 20 * SECOND)
        self.open_report("steady")
        for zoom in ["", "#from=5&to=7"]:
            self.open(f"other.html{zoom}")
            loads = [point["y"] for point in Chart("Load over time").data()]
            self.assertGreater(len(loads), 10)
            self.assertLess(max(abs(load - 0.3) for load in loads), 0.005)

    def test_what_was_lost_or_not_seen_breaks_the_line_and_is_named(self):
        for channel, begin, end, text in [
            ("/radar", 120, 150, "all lost"),
            ("/gps", 400, 460, "not seen: a pause"),
        ]:
            self.open(f"drive.html#show=channel:{channel}&from={begin - 2}&to={end + 2}")
            chart = Chart("Latency over time")
            cuts = [point["x"] / 1e6 for point in chart.data() if point["y"] is None]
            self.assertEqual([round(cut) for cut in cuts], [end])
            [note] = [line for line in chart.read_all_by_keys() if line.endswith(text)]
            self.assertEqual([round(float(s)) for s in re.findall(r"[\d.]+", note)], [begin, end])

    def test_losses_add_up_to_those_of_the_json(self):
        self.open("drive.html#show=channel:/radar")
        lost = int(named(report["channels"], "/radar")["lost"])
        self.assertEqual((Chart("Lost so far").data()[-1]["y"], lost), (300, 300))

    def test_charts_follow_the_theme(self):
        self.open("drive.html#show=chain:/lidar,/plan")
        colours = "[chart.options.scales.x.ticks.color, chart.data.datasets[0].borderColor]"
        chart = Chart("Reaction time over")
        light = chart.ask(colours)
        set_theme("dark")
        WebDriverWait(browser, 60).until(lambda _: chart.ask(colours) != light)
        self.assertFalse(set(chart.ask(colours)) & set(light))


class OneMessageTest(PageTest):
    def test_each_finding_opens_the_way_that_its_command_prints(self):
        self.open()
        links = browser.find_elements(By.LINK_TEXT, "Show its way")
        self.assertEqual(len(links), sum(bool(f["command"]) for f in report["findings"]))
        for link in links:
            centred(link).click()
            printed = cyber_perf(*shlex.split(link.find_element(By.XPATH, "../code").text)[1:])
            self.assertIn(find("#moment .headline").text, words(printed))
            self.assert_agrees_with_its_command()

    def test_a_hop_opens_its_own_worst_message_with_what_else_ran(self):
        self.open()
        worst = report["chains"][0]["hops"][1]["worst"]
        self.assertEqual(worst["seq"], str(HELD_UP_SEQ))
        click(f"by planner_/lidar; worst: seq {HELD_UP_SEQ} at {offset(worst['at_ns'])}")
        self.assert_agrees_with_its_command()
        self.assertEqual(texts(".cause th"), ["waiting for a processorcause"])
        self.assertEqual(texts(".lane th")[0], "mapplanner 1, processor 0")
        self.assertEqual(texts(".lane td")[0], "40.0 ms")
        click("a usual one")
        self.assertEqual(texts(".cause"), [])
        self.assert_agrees_with_its_command()

    def test_a_moment_that_is_not_held_has_a_command_that_shows_it(self):
        for subject, title in [("channel:/lidar", "Latency over"), ("task:planner_/lidar", "Long")]:
            self.open(f"drive.html#show={subject}")
            chart = Chart(title)
            chart.canvas.send_keys("h", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER)
            self.assertIn("does not hold", find("#moment .headline").text)
            printed = cyber_perf(*shlex.split(find("#moment .command").text)[1:])
            self.assertIn(chart.readout().split(",")[0], printed)


class MovingAboutTest(PageTest):
    def test_keys_move_on_from_a_row_and_the_browser_keeps_its_own(self):
        self.open()
        browser.execute_script(
            "window.cancelled = [];"
            "addEventListener('keydown', (e) => e.defaultPrevented && cancelled.push(e.key))"
        )
        table = Sheet("Channels").element
        centred(table).find_element(By.LINK_TEXT, "/gps").send_keys(Keys.TAB)
        self.assertRegex(browser.switch_to.active_element.text, "^seq ")
        press(Keys.TAB, Keys.TAB)
        self.assertEqual(browser.switch_to.active_element.text, "/lidar")
        press(Keys.ENTER)
        self.assertEqual(browser.switch_to.active_element.text, "channel /lidar")

        centred(table).find_element(By.XPATH, ".//tr[th='/radar']/td").click()
        self.assertEqual(find("#subject h2").text, "channel /radar")
        press(Keys.TAB)
        self.assertEqual(browser.switch_to.active_element.accessible_name, "Latency over time")
        ActionChains(browser).key_down(Keys.CONTROL).send_keys("f0h").key_up(Keys.CONTROL).perform()
        press(Keys.F5, Keys.PAGE_DOWN, Keys.TAB, Keys.END)
        self.assertEqual(browser.execute_script("return window.cancelled ?? []"), [])

    def test_a_drag_zooms_all_charts_and_the_view_survives_a_reload(self):
        self.open("drive.html#show=channel:/lidar")
        chart = Chart("Latency over time")
        chart.point_at(400e6, 0, chart.point_at(300e6, 0).click_and_hold()).release().perform()
        chart.canvas.send_keys("h", Keys.ENTER)
        find("nav select").send_keys("planner")
        find("nav input").send_keys("LID*r")
        click("Run max", Sheet("Tasks").element)

        def view():
            windows = browser.execute_script(
                "return Object.values(Chart.instances).map(({scales: {x}}) => x)"
                "    .filter(({type}) => type === 'linear').map(({min, max}) => [min, max])"
            )
            return windows, texts("#moment, .sheet:not([hidden]), .node, [aria-sort]")

        before = view()
        [(begin_us, end_us)] = set(map(tuple, before[0]))
        self.assertEqual(len(before[0]), 3)
        self.assertAlmostEqual(begin_us, 300e6, delta=2e6)
        self.assertAlmostEqual(end_us, 400e6, delta=2e6)
        self.assertEqual(Sheet("Channels").column("Channel"), ["/lidar"])
        self.assertEqual(Sheet("Tasks").column("Task"), ["planner_/lidar"])
        browser.refresh()
        self.assertEqual(view(), before)
        self.assertEqual(find("nav input").get_attribute("value"), "LID*r")

        cyber_perf(*shlex.split(find(".view-note .command").text)[1:])
        self.open("zoomed.html")
        self.assertIn(f"from {offset(EPOCH_NS + begin_us * US)}", find(".selection").text)

    def test_keys_zoom_and_back_undoes_it(self):
        self.open("drive.html#show=channel:/lidar")
        chart = Chart("Latency over time")
        length = "Math.round((chart.scales.x.max - chart.scales.x.min) / 1e6)"
        chart.canvas.send_keys("h++")
        self.assertEqual(chart.ask(length), 150)
        self.assertIn(f"seq {SPIKE_SEQ}", chart.readout())
        browser.back()
        WebDriverWait(browser, 60).until(lambda _: chart.ask(length) == 300)
        press("0")
        self.assertEqual(chart.ask(length), 600)

    def test_an_address_that_makes_no_sense_shows_the_first_view(self):
        self.open()
        first = find("main").text
        self.open("drive.html#show=nothing&from=9&to=x1&to=2&at=%&seq=-&path=p&sort3=?")
        self.assertEqual(find("main").text, first)


class GraphTest(PageTest):
    def test_it_has_the_path_and_the_losses_and_opens_its_nodes(self):
        self.open()
        self.assertEqual(
            sorted(texts(".node.on-path .label")), ["/lidar", "/plan", "planner_/lidar"]
        )
        self.assertEqual(len(texts(".arrow.on-path")), 2)
        self.assertCountEqual(
            texts(".node .problem"), ["300 lost", "600 maybe lost", "fell silent"]
        )
        self.assertEqual(sorted(texts(".node.lost-time .label")), ["/lidar", "planner_/lidar"])
        centred(browser.find_element(By.XPATH, "//*[@class='problem'][.='300 lost']")).click()
        self.assertEqual(find("#subject h2").text, "channel /radar")

    def test_a_large_system_shows_its_modules_first(self):
        self.open("many.html")
        self.assertCountEqual(texts(".node .label"), [f"module{i}" for i in range(25)])
        centred(browser.find_element(By.XPATH, "//*[@class='label'][.='module3']")).click()
        self.assertIn("/apollo/channel28", texts(".node .label"))
        self.assertNotIn("/apollo/channel10", texts(".node .label"))


class TablesTest(PageTest):
    def test_the_page_has_every_line_of_the_text(self):
        for arguments in [(CHAIN, "drive"), (TESTDATA / "compact_usages",)]:
            self.open_report(*arguments)
            page = words(" ".join(texts("header small, .findings div, h2, th, td, #notes *")))
            text = cyber_perf("report", "--verbose", *arguments)
            # The page has its graph in place of this table.
            text = re.sub(r"\nModules, .*\n(.+\n)+", "", text)
            headings = re.compile(r"([A-Z ]|p50|p99|Warnings)*")
            lines = [line for line in text.splitlines() if not headings.fullmatch(line)]
            self.assertGreater(len(lines), 15)
            for line in lines:
                self.assertIn(words(re.sub(r"^ +[-$] ", "", line)), page)

    def test_no_two_columns_have_one_title_and_nothing_is_said_twice(self):
        self.open()
        for sheet in browser.find_elements(By.CSS_SELECTOR, ".sheet"):
            titles = texts("thead th", sheet)
            self.assertEqual(len(set(titles)), len(titles))
        self.assertEqual(find("#findings").text.count("/status fell silent"), 1)

    def test_worst_sorts_by_size(self):
        self.open()
        sheet = Sheet("Channels")
        click("Worst", sheet.element)
        self.assertEqual(
            sheet.column("Latency max"), ["60.0 ms", "7.00 ms", "1.00 ms", "310 us", "-"]
        )
        click("Worst", sheet.element)
        self.assertEqual(sheet.column("Channel"), ["/plan", "/gps", "/radar", "/lidar", "/status"])

    def test_a_button_or_a_printer_gets_all_rows(self):
        self.open("many.html")
        sheet = Sheet("Channels")
        self.assertEqual(len(sheet.rows()), 100)
        browser.execute_script(
            "const table = arguments[0];"
            "addEventListener('beforeprint', () => window.printed = table.innerText)",
            sheet.element,
        )
        browser.print_page()
        self.assertEqual(browser.execute_script("return printed").count("/apollo/channel"), 150)
        click("Show all 150")
        self.assertEqual(len(sheet.rows()), 150)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.assertEqual(*[sheet.element.get_property(h) for h in ["scrollHeight", "clientHeight"]])

    def test_names_stay_in_view_in_a_narrow_window(self):
        for width in [375, 640]:
            self.open(width=width)
            self.assertLessEqual(find("html").get_property("scrollWidth"), width)
            table = centred(Sheet("Channels").element)
            browser.execute_script("arguments[0].scrollLeft = 1e4", table)
            self.assertGreater(table.get_property("scrollLeft"), 0)
            name = table.find_element(By.LINK_TEXT, "/radar")
            self.assertTrue(
                browser.execute_script(
                    "const {x, y} = arguments[0].getBoundingClientRect();"
                    "return document.elementFromPoint(x + 5, y + 5) === arguments[0]",
                    name,
                )
            )


class WholePageTest(PageTest):
    def test_its_tab_names_the_run_and_it_needs_nothing_else(self):
        self.open()
        self.assertEqual(browser.title, "drive, 2027-01-15T08:00:00Z - cyber_perf")
        self.assertFalse(browser.execute_script("return performance.getEntriesByType('resource')"))
        for notice in ["Chart.js Contributors", "Chris Pettitt", "The Dojo Foundation"]:
            self.assertIn(notice, Path("drive.html").read_text())

    def test_it_says_what_was_selected(self):
        self.open_report("--name=/lidar", "--from=200s", "drive")
        self.assertIn("match /lidar, and only the time from +200.000 s", find(".selection").text)
        self.assertIn("0messages lost in this selection", texts(".figure"))

    def test_missing_events_are_counted_at_the_top(self):
        self.open_report(TESTDATA / "v10_burst_lossy")
        self.assertIn("at least 10,553events missing", texts(".figure"))

    def test_a_trace_without_events_in_range_has_a_page(self):
        self.open_report("--from=900s", "drive")
        self.assertIn("No event lies in the time range.", find("#findings").text)

    def test_all_text_has_enough_contrast(self):
        lowest_contrast = """
            const luminance = (colour) => colour.match(/\\d+/g).slice(0, 3).map((v) => v / 255)
                .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
                .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
            const behind = (node) => getComputedStyle(node).backgroundColor.startsWith('rgba') ?
                behind(node.parentElement) : getComputedStyle(node).backgroundColor;
            return Math.min(...[...document.querySelectorAll('body :not(svg *, script)')]
                .filter((node) => node.textContent)
                .map((node) => [getComputedStyle(node).color, behind(node)].map(luminance))
                .map(([a, b]) => Math.max(a / b, b / a)));"""
        self.open()
        for theme in ["light", "dark"]:
            set_theme(theme)
            WebDriverWait(browser, 60).until(
                lambda _: find("html").get_attribute("data-theme") == theme
            )
            self.assertGreaterEqual(browser.execute_script(lowest_contrast), 4.5)

    def test_names_stay_text_in_the_page_the_address_and_commands(self):
        folder = Path("<i>&amp; it's")
        write_hostile(folder)
        self.open_report(folder)
        self.assertTrue(browser.title.startswith(str(folder)))
        self.assertEqual(Sheet("Marks").column("Reason"), [SCRIPT])
        self.assertEqual(Sheet("Tasks").column("Task"), [IMAGE])
        names = Sheet("Channels").column("Channel")
        self.assertCountEqual(names, [SCRIPT, r"\xff\x1b[31m", "it's a #&= $(name)", "__proto__"])
        for name in names:
            centred(Sheet("Channels").element).find_element(By.LINK_TEXT, name).click()
            browser.refresh()
            self.assertEqual(find("#subject h2").text, f"channel {name}")
            self.assert_agrees_with_its_command()
        self.assertIsNone(browser.execute_script("return window.injected"))
        self.assertEqual(texts("img, main script"), [])


class DiffTest(PageTest):
    def test_it_has_the_changes_of_the_text_and_overlays_their_distributions(self):
        write_drive(Path("slower"), work_ns=20 * MS)
        cyber_perf("diff", CHAIN, "--out=diff.html", "drive", "slower")
        self.open("diff.html")
        self.assertRegex(browser.title, "^drive, .* → slower, ")
        text = words(cyber_perf("diff", CHAIN, "--verbose", "drive", "slower"))
        self.assertIn(find("header small").text, text)
        rows = Sheet("Worse").rows()
        self.assertIn(words(" ".join(cell for row in rows for cell in row)), text)

        click("chain /lidar,/plan")
        browser.refresh()
        self.assertEqual(find("#subject h2").text, "chain /lidar,/plan")
        chart = Chart("Distribution: latency")
        slower = json.loads(
            cyber_perf("report", CHAIN, "--format=json", "--verbose", "slower")
        )
        for run, source in enumerate([report, slower]):
            latency = source["chains"][0]["latency"]
            self.assertEqual(
                [round(share * int(latency["count"])) for share in chart.data(run) if share],
                [int(bucket["count"]) for bucket in latency["histogram"]],
            )


if __name__ == "__main__":
    if webdriver and shutil.which("chromedriver"):
        unittest.main(argv=sys.argv[:1] + sys.argv[2:])
    print("SKIPPED: pages in a browser, for want of Selenium or Chromium (see tools/setup)")
