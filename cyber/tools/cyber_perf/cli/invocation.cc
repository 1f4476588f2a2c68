#include "cyber/tools/cyber_perf/cli/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "gflags/gflags.h"
#include "google/protobuf/util/time_util.h"

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"

// The help shows a description "VALUE: Meaning." as "--flag=VALUE  Meaning."
DEFINE_string(format, "",
              "FORMAT: Without it, the extension of --out decides.");
DEFINE_string(out, "",
              "FILE: Write here; - is standard output. A name that ends in .gz "
              "or .zst is compressed.");
DEFINE_string(budget, "", "FILE: The limits to hold the run to.");
DEFINE_string(chain, "",
              "A,Z: Time a message on channel A to those on Z that it led to. "
              "Channels in between choose one way. May be repeated.");
DEFINE_string(from, "",
              "TIME: Leave out what is earlier. TIME counts from the start of "
              "the trace (1.5s, 2min), or is a date (2031-05-04T12:00:00Z) or "
              "a stamp in nanoseconds.");
DEFINE_string(to, "", "TIME: Leave out what is later.");
DEFINE_string(name, "",
              "GLOB: Only the channels and tasks that match, such as "
              "'*lidar*'. May be repeated.");
DEFINE_string(module, "",
              "GLOB: In the tables of the text, only the channels and tasks of "
              "the modules that match. May be repeated.");
DEFINE_uint64(seq, 0, "N: The message with this seq.");
DEFINE_string(at, "",
              "TIME: The one that began, or was under way, at this time. TIME "
              "is as for --from.");
DEFINE_string(took, "",
              "DURATION: Of several that fit, the one that took nearest to "
              "this, rather than the slowest.");
DEFINE_string(horizon, "5s",
              "DURATION: How far apart a send and its receipt may lie. "
              "Default 5s.");
DEFINE_bool(full_pass, false,
            ": Read all of a long trace, not only what lies around the time "
            "that is asked for.");
DEFINE_string(clock_offset, "",
              "OFFSET: 0 trusts that all machines' clocks agree, as under PTP. "
              "HOST=37s says how far one is ahead, and may be repeated. By "
              "default, offsets are estimated from the messages.");
DEFINE_bool(verbose, false, ": Leave no row out.");
DEFINE_double(threshold, 10,
              "PERCENT: The smallest change that matters. Default 10.");
DEFINE_string(interval, "1s", "DURATION: Time between snapshots. Default 1s.");
DEFINE_int32(count, 0, "N: Stop after N snapshots.");

namespace apollo::cyber::perf {

namespace {

// Fewer take a fraction of a second to read.
constexpr int64_t kEventsWorthSeeking = 1'000'000;

bool IsFlag(const std::string& name) {
  return absl::c_any_of(Commands(), [&](const Command& command) {
    return absl::c_linear_search(command.flags, name);
  });
}

// Leaves `*bound` unset if `text` is empty.
absl::Status ParseTime(absl::string_view flag, const std::string& text,
                       std::optional<TimeBound>* bound) {
  // A smaller number, which would be before 2001, is a duration without its
  // unit.
  constexpr int64_t kEarliestStamp = 1'000'000'000'000'000'000;
  int64_t stamp = 0;
  const char* const end = text.data() + text.size();
  google::protobuf::Timestamp date;
  Duration offset;
  if (std::from_chars(text.data(), end, stamp).ptr == end &&
      stamp >= kEarliestStamp) {
    *bound = {stamp, /*relative=*/false};
  } else if (google::protobuf::util::TimeUtil::FromString(text, &date)) {
    offset = Duration::FromSeconds(date.seconds()) + Duration(date.nanos());
    *bound = {offset.ToNanosecond(), /*relative=*/false};
  } else if (Duration::Parse(text, &offset) && offset >= Duration()) {
    *bound = {offset.ToNanosecond(), /*relative=*/true};
  } else if (!text.empty()) {
    return Error(flag, " cannot be '", text,
                 "'. Give a time after the start of the trace (1.5s, 2min), a "
                 "date with its zone (2031-05-04T12:00:00Z) or a stamp in "
                 "nanoseconds (19 digits).");
  }
  return absl::OkStatus();
}

absl::Status ParsePositiveDuration(absl::string_view flag,
                                   const std::string& text,
                                   Duration* duration) {
  std::string cause = "it must be above zero";
  return Duration::Parse(text, duration, &cause) && *duration > Duration()
             ? absl::OkStatus()
             : Error(flag, " cannot be '", text, "': ", cause, ".");
}

// The name that a shell gave to a <(...) means nothing in another command, so
// the user has to fill that in again.
std::string PathForShell(const std::string& path) {
  if (absl::StartsWith(path, "/dev/fd/") ||
      absl::StartsWith(path, "/proc/self/fd/")) {
    return "<(...)";
  }
  return ShellWord(path != "-" && absl::StartsWith(path, "-") ? "./" + path
                                                              : path);
}

absl::Status ParseClockOffset(const std::string& text, GivenOffsets* given) {
  const size_t equals = text.rfind('=');
  const bool has_host = equals != std::string::npos;
  Duration offset;
  if (std::string cause; !Duration::Parse(
          has_host ? text.substr(equals + 1) : text, &offset, &cause)) {
    return Error(
        "--clock-offset cannot be '", text, "': ", cause,
        ". Give 0, or a host and how far its clock is ahead (orin=37s).");
  }
  if (has_host ? equals == 0 : offset != Duration()) {
    return Error(
        "--clock-offset=", text,
        " does not say whose clock is ahead. Name the host (orin=37s).");
  }
  if (has_host) {
    given->hosts.push_back(
        {Printable(text.substr(0, equals)),
         std::clamp(offset.ToNanosecond(), -kMaxStampNs, kMaxStampNs)});
  } else {
    given->others_agree = true;
  }
  return absl::OkStatus();
}

// gflags holds the flags and converts their values, but its own parser would
// exit with the status of a broken budget, keep only the last --chain, and take
// every flag for every command.
class Parser {
 public:
  explicit Parser(Invocation* call) : call_(*call) {}

  absl::Status Parse(const std::vector<std::string>& arguments) {
    SeparateFlagsFromWords(arguments);
    if (!words_.empty() && words_.front() == "help") {
      call_.help = true;
      words_.erase(words_.begin());
    }
    if (call_.version || (call_.help && words_.empty())) {
      return absl::OkStatus();
    }
    CYBER_PERF_RETURN_IF_ERROR(FindCommand());
    if (call_.help) {
      return absl::OkStatus();
    }
    CYBER_PERF_RETURN_IF_ERROR(SetFlags(*call_.command));
    CYBER_PERF_RETURN_IF_ERROR(TakePaths(*call_.command));
    CYBER_PERF_RETURN_IF_ERROR(ChooseFormat(*call_.command));
    CYBER_PERF_RETURN_IF_ERROR(ReadTimeFlags());
    CYBER_PERF_RETURN_IF_ERROR(ReadOtherFlags());
    return ReadCauseFlags(call_.command->action);
  }

 private:
  struct Flag {
    std::string name;
    std::string value;
  };

  void SeparateFlagsFromWords(const std::vector<std::string>& arguments) {
    for (auto next = arguments.begin(); next != arguments.end();) {
      const std::string& argument = *next++;
      if (argument == "--") {
        words_.insert(words_.end(), next, arguments.end());
        return;
      }
      if (argument.size() < 2 || argument[0] != '-') {
        words_.push_back(argument);
        continue;
      }
      const size_t dashes = argument[1] == '-' ? 2 : 1;
      const size_t equals = argument.find('=');
      Flag flag{argument.substr(0, equals).substr(dashes), ""};
      if (flag.name == "help" || flag.name == "h") {
        call_.help = true;
      } else if (flag.name == "version") {
        call_.version = true;
      } else if (equals != std::string::npos) {
        flag.value = argument.substr(equals + 1);
      } else if (flag.name == "verbose" || flag.name == "full-pass") {
        flag.value = "true";
      } else if (IsFlag(flag.name) && next != arguments.end() &&
                 !absl::StartsWith(*next, "--")) {
        flag.value = *next++;
      }
      flags_.push_back(flag);
    }
  }

  absl::Status FindCommand() {
    if (words_.empty()) {
      if (flags_.empty() || IsFlag(flags_[0].name)) {
        return Error("a command is missing.");
      }
      const std::string flag = "--" + flags_[0].name;
      return Error("unknown flag ", flag, ".",
                   DidYouMean(flag, {"--help", "--version"}));
    }
    const std::string& word = words_.front();
    std::vector<std::string> names = {"help", "--version"};
    for (const Command& command : Commands()) {
      if (command.name == word) {
        call_.command = &command;
        return absl::OkStatus();
      }
      names.push_back(command.name);
    }
    return Error("unknown command '", word, "'.",
                 access(word.c_str(), F_OK) == 0
                     ? " To read it: cyber_perf report " + ShellWord(word)
                     : DidYouMean(word, names));
  }

  absl::Status SetFlags(const Command& command) {
    for (const auto& [name, value] : flags_) {
      if (!absl::c_linear_search(command.flags, name)) {
        std::vector<std::string> known = {"--help"};
        for (const std::string& flag : command.flags) {
          known.push_back("--" + flag);
        }
        return Error(command.name, " has no flag --", name, ".",
                     DidYouMean("--" + name, known));
      }
      if (value.empty()) {
        return Error("--", name, " needs a value.");
      }
      if (gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty()) {
        return Error("--", name, " cannot be '", value, "'.");
      }
      values_[name].push_back(value);
      if (values_[name].size() > 1 && name != "chain" && name != "name" &&
          name != "module" && name != "clock-offset") {
        return Error("--", name, " is given twice.");
      }
    }
    for (const std::string& name : command.required_flags) {
      if (values_.count(name) == 0) {
        return Error(command.name, " needs ", FlagWithValue(command, name),
                     ".");
      }
    }
    return absl::OkStatus();
  }

  absl::Status TakePaths(const Command& command) {
    call_.paths.assign(words_.begin() + 1, words_.end());
    const size_t count = call_.paths.size();
    if (command.action == Action::kRecover && !FLAGS_out.empty()) {
      return count == 0
                 ? absl::OkStatus()
                 : Error(
                       "recover takes a directory or --out, not both: "
                       "--out is for buffers whose directory cannot be found");
    }
    const bool takes_many = command.path_count == Command::kOneOrMore;
    if (takes_many ? count > 0 : count == command.path_count) {
      return absl::OkStatus();
    }
    return Error(command.name, " takes ",
                 takes_many ? "a trace, or a directory of traces"
                            : absl::StrCat(Counted(command.path_count, "path"),
                                           ", not ", count),
                 ".\nUsage: cyber_perf ", command.name, " ", command.synopsis);
  }

  absl::Status ChooseFormat(const Command& command) {
    const std::vector<std::string>& formats = command.formats;
    std::string& format = call_.format = FLAGS_format;
    if (format.empty() && !formats.empty()) {
      const std::string extension =
          std::filesystem::path(std::string{WithoutCompression(FLAGS_out)})
              .extension();
      const std::string implied(absl::StripPrefix(extension, "."));
      format =
          absl::c_linear_search(formats, implied) ? implied : formats.front();
    }
    if (formats.empty() || absl::c_linear_search(formats, format)) {
      return absl::OkStatus();
    }
    std::string hint = DidYouMean(format, formats);
    for (const Command& other : Commands()) {
      if (absl::c_linear_search(other.formats, format)) {
        hint = absl::StrCat(" Did you mean 'cyber_perf ", other.name, "'?");
      }
    }
    return Error(command.name, " has no format '", format, "'; it has ",
                 absl::StrJoin(formats, ", "), ".", hint);
  }

  absl::Status ReadTimeFlags() {
    std::optional<TimeBound>& from = call_.options.from;
    std::optional<TimeBound>& to = call_.options.to;
    CYBER_PERF_RETURN_IF_ERROR(ParseTime("--from", FLAGS_from, &from));
    CYBER_PERF_RETURN_IF_ERROR(ParseTime("--to", FLAGS_to, &to));
    if (from && to && from->relative == to->relative && from->ns > to->ns) {
      return Error("--from is later than --to.");
    }
    for (const std::string& offset : values_["clock-offset"]) {
      CYBER_PERF_RETURN_IF_ERROR(
          ParseClockOffset(offset, &call_.options.clock_offsets));
    }
    Duration horizon;
    CYBER_PERF_RETURN_IF_ERROR(
        ParsePositiveDuration("--horizon", FLAGS_horizon, &horizon));
    call_.options.horizon_ns = horizon.ToNanosecond();
    if (absl::c_linear_search(call_.command->flags, "full-pass") &&
        !FLAGS_full_pass) {
      call_.options.events_worth_seeking = kEventsWorthSeeking;
    }
    return ParsePositiveDuration("--interval", FLAGS_interval, &call_.interval);
  }

  absl::Status ReadOtherFlags() {
    // Names are made printable, because that is how a report holds them.
    for (const std::string& chain : values_["chain"]) {
      call_.options.chains.push_back(SplitChain(Printable(chain)));
      if (call_.options.chains.back().empty()) {
        return Error("--chain cannot be '", chain,
                     "'. Give two or more channels, with commas between them.");
      }
    }
    for (const std::string& glob : values_["name"]) {
      call_.name_globs.push_back(Printable(glob));
    }
    if (FLAGS_count < 0 || FLAGS_threshold < 0 || std::isnan(FLAGS_threshold)) {
      return Error(FLAGS_count < 0 ? "--count" : "--threshold",
                   " must be 0 or more.");
    }
    call_.out = FLAGS_out;
    call_.budget = FLAGS_budget;
    call_.verbose = FLAGS_verbose;
    call_.threshold = FLAGS_threshold / 100;
    call_.count = FLAGS_count;
    return absl::OkStatus();
  }

  absl::Status ReadCauseFlags(Action action) {
    if (action != Action::kReport && action != Action::kExplain) {
      return absl::OkStatus();
    }
    CauseOptions& causes = call_.options.causes.emplace();
    causes.arguments =
        PathsAfter({"from", "to", "horizon", "clock-offset", "full-pass"});
    call_.arguments_for_other_times =
        PathsAfter({"chain", "name", "horizon", "clock-offset"});
    if (action == Action::kReport) {
      return ReadReportFlags();
    }
    if (values_["chain"].size() + values_["name"].size() > 1) {
      return Error("explain takes one --chain or one --name.");
    }
    causes.question = {
        call_.name_globs.empty() ? "" : call_.name_globs.front(),
        values_["seq"].empty() ? std::nullopt : std::optional(FLAGS_seq),
        std::nullopt};
    if (!FLAGS_took.empty()) {
      if (values_["seq"].empty() && values_["at"].empty()) {
        return Error(
            "--took chooses among those of a --seq or an --at; give one too.");
      }
      Duration took;
      if (std::string cause; !Duration::Parse(FLAGS_took, &took, &cause)) {
        return Error("--took cannot be '", FLAGS_took, "': ", cause, ".");
      }
      causes.question->took_ns =
          std::clamp(took.ToNanosecond(), -kMaxStampNs, kMaxStampNs);
    }
    return ParseTime("--at", FLAGS_at, &causes.at);
  }

  absl::Status ReadReportFlags() {
    ReportArguments& arguments = call_.report_arguments;
    arguments.same = PathsAfter({"chain", "module", "name", "from", "to",
                                 "horizon", "clock-offset", "full-pass"});
    arguments.whole_system = call_.options.causes->arguments;
    for (const std::string& glob : values_["module"]) {
      arguments.module_globs.push_back(Printable(glob));
    }
    return arguments.module_globs.empty() || call_.format == "text"
               ? absl::OkStatus()
               : Error("--module narrows only the text, not --format=",
                       call_.format, ". Use --name there.");
  }

  // Returns those of the flags that were given, and the paths, for a shell.
  std::string PathsAfter(std::initializer_list<const char*> flags) {
    std::vector<std::string> words;
    for (const char* name : flags) {
      for (const std::string& value : values_[name]) {
        words.push_back(absl::StrCat("--", name, "=", ShellWord(value)));
      }
    }
    for (const std::string& path : call_.paths) {
      words.push_back(PathForShell(path));
    }
    return Printable(absl::StrJoin(words, " "));
  }

  const gflags::FlagSaver saver_;
  Invocation& call_;
  std::vector<std::string> words_;  // The command, and then its paths.
  std::vector<Flag> flags_;
  std::map<std::string, std::vector<std::string>> values_;  // By flag name.
};

}  // namespace

absl::StatusOr<Invocation> ParseInvocation(
    const std::vector<std::string>& arguments) {
  Invocation call;
  if (const absl::Status status = Parser(&call).Parse(arguments);
      !status.ok()) {
    return Error(status.message(), "\nSee 'cyber_perf ",
                 call.command == nullptr ? "" : call.command->name + " ",
                 "--help'.");
  }
  return call;
}

}  // namespace apollo::cyber::perf
