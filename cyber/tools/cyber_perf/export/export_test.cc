#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/export/csv_writer.h"
#include "cyber/tools/cyber_perf/export/perfetto_writer.h"
#include "cyber/tools/cyber_perf/export/recording_names.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;
using Lines = std::vector<std::string>;

constexpr fact::Usage kUsage = {2, 3, 15, 0, 8, 6, 0, 1, event::BlockedOn::IO};
constexpr fact::Usage kUndivided = {2, 0, 5, 0, 8, 0, -1, -1, {}, true};

// Two processes that claim one pid, and a third without any.
Report Outline() {
  Report outline;
  outline.set_origin_ns(1);
  for (const char* label : {"talker", "first", "second"}) {
    Process& process = *outline.add_processes();
    process.set_label(label);
    process.set_host("car");
    process.set_path(label);
    process.set_module(label == std::string("first") ? "m,1" : "");
    process.set_machine_id(label == std::string("talker") ? "boot0" : "boot1");
    process.set_pid(outline.processes_size() < 3 ? 7 : 0);
  }
  return outline;
}

Report WithBlindSpan(Report report) {
  BlindSpan& blind = *report.add_blind_spans();
  blind.set_path("second");
  blind.set_cause(BlindSpan::MISSING_PARTS);
  blind.set_begin_ns(40);
  blind.set_end_ns(70);
  return report;
}

MessageRecord Message(absl::string_view channel, int reader, Outcome outcome,
                      const std::map<TransPerf, int64_t>& stamps) {
  MessageRecord message;
  message.channel = channel;
  message.seq = 5;
  message.outcome = outcome;
  message.writer = outcome == Outcome::kUnpaired ? kNoProcess : 0;
  message.reader = reader;
  message.first_of_send = reader == 1 && outcome != Outcome::kUnpaired;
  for (const auto& [stage, stamp] : stamps) {
    message.stamps.Set(stage, stamp);
  }
  if (outcome == Outcome::kDelivered) {
    message.latency_ns = stamps.rbegin()->second - stamps.begin()->second;
  }
  return message;
}

TEST(CsvWriterTest, WritesARowPerMessageAndRunWithNamesAsText) {
  std::ostringstream out;
  CsvWriter csv(out);
  csv.WriteHeader(Outline());
  csv.WriteMessage(Message("=1+1", 1, Outcome::kDelivered,
                           {{TransPerf::TRANSMIT_BEGIN, 1798240955577853907},
                            {TransPerf::DISPATCH, 1798240955577853900}}));
  csv.WriteMessage(
      Message("a,\"b\"", 2, Outcome::kLost, {{TransPerf::TRANSMIT_BEGIN, 9}}));
  csv.WriteRun({" @x", 1, -1, {10, 30}, 4, TaskState::READY, kUsage});
  csv.WriteCallback({CallbackRecord::Outcome::kCalled,
                     "/c",
                     "=r",
                     1,
                     5,
                     10,
                     {12, 19},
                     kUndivided});
  csv.WriteCallback({CallbackRecord::Outcome::kSkipped, "/c", "r", 1, 6, 11});
  csv.WriteCause({"/out", 2, 0, 30, CauseRecord::Input{"-in", 1}});
  csv.WriteCause({"/out", 2, 0, 30});
  csv.WriteBlindSpans(WithBlindSpan(Outline()));
  EXPECT_EQ(
      absl::StrReplaceAll(out.str(), {{NameRecordings(Outline())[0], "R"}}),
      "kind,name,host,process,time_ns,seq,writer,outcome,latency_ns,"
      "run_ns,wait_ns,processor,state,transmit_begin_ns,serialize_ns,"
      "send_ns,message_arrive_ns,obtain_ns,deserialize_ns,dispatch_ns,"
      "notify_ns,fetch_ns,callback_ns,trans_end_ns,consumer,queue_ns,"
      "in_callback_ns,thread,cpu,cpu_ns,preempted_ns,blocked_ns,major_faults,"
      "machine,recording,module,writer_machine,messages,cause_name,cause_seq,"
      "blocked_on,blind_ns\n"
      "message,'=1+1,car,first,1798240955577853907,5,talker,delivered,-7,"
      ",,,,1798240955577853907,,,,,,1798240955577853900,,,,,,,,,,,,,"
      ",boot1,R,\"m,1\",boot0,1,,,,\n"
      "message,\"a,\"\"b\"\"\",car,second,9,5,talker,lost,,,,,,9,,,,,,,,,,,,,"
      ",,,,,,"
      ",boot1,R,,boot0,1,,,,\n"
      "run,\"' @x\",car,first,10,,,,,20,4,-1,0,,,,,,,,,,,,,,,8,1,2,3,15,6"
      ",boot1,R,\"m,1\",,,,,io,\n"
      "callback,/c,car,first,10,5,,called,,,,,,,,,,,,,,,,,'=r,2,7,8,,2,,,0"
      ",boot1,R,\"m,1\",,1,,,,\n"
      "callback,/c,car,first,11,6,,skipped,,,,,,,,,,,,,,,,,r,,,,,,,,"
      ",boot1,R,\"m,1\",,1,,,,\n"
      "cause,/out,car,talker,30,2,talker,recorded,,,,,,,,,,,,,,,,,,,,,,,,,"
      ",boot0,R,,boot0,,'-in,1,,\n"
      "cause,/out,car,talker,30,2,talker,omitted,,,,,,,,,,,,,,,,,,,,,,,,,"
      ",boot0,R,,boot0,,,,,\n"
      "blind,,car,second,40,,,missing_parts,,,,,,,,,,,,,,,,,,,,,,,,,"
      ",boot1,R,,,,,,,30\n");
}

TEST(NameRecordings, TellsApartCarsThatStartAtOnceButNotCopies) {
  Report car = Outline();
  for (Process& process : *car.mutable_processes()) {
    process.set_begin_ns(1'800'000'000'000'000'000);
  }
  car.mutable_processes(2)->set_recording(1);
  const std::map<int, std::string> names = NameRecordings(car);
  EXPECT_EQ(names.at(0).substr(0, 17), "20270115T080000Z-");
  EXPECT_NE(names.at(0), names.at(1));

  Report copy = car;
  copy.mutable_processes()->SwapElements(0, 1);
  copy.mutable_processes(1)->set_path("elsewhere");
  EXPECT_EQ(NameRecordings(copy), names);

  car.mutable_processes(0)->set_machine_id("another boot");
  EXPECT_NE(NameRecordings(car).at(0), names.at(0));
}

class PerfettoWriterTest : public testing::Test {
 protected:
  // The events after the first, as "process/track stamp [name ~flow". Tracks of
  // one name are told apart by primes.
  Lines Events() {
    perfetto::Trace trace;
    EXPECT_TRUE(trace.ParseFromString(out_.str()));
    std::map<uint64_t, std::string> tracks;
    std::map<std::string, size_t> uses_of_name;
    std::set<int> pids;
    Lines events;
    for (const perfetto::TracePacket& packet : trace.packet()) {
      EXPECT_NE(packet.trusted_packet_sequence_id(), 0U);
      const perfetto::TrackDescriptor& track = packet.track_descriptor();
      const perfetto::TrackEvent& event = packet.track_event();
      if (track.has_process()) {
        EXPECT_TRUE(pids.insert(track.process().pid()).second);
        tracks[track.uuid()] = track.process().process_name();
      } else if (packet.has_track_descriptor()) {
        const std::string name =
            tracks[track.parent_uuid()] + "/" + track.name();
        tracks[track.uuid()] = name + std::string(uses_of_name[name]++, '\'');
      } else if (packet.has_track_event()) {
        events.push_back(tracks.at(event.track_uuid()) + " " +
                         std::to_string(packet.timestamp()) + " " +
                         " []!"[event.type()] + event.name() +
                         (event.flow_ids().empty()
                              ? ""
                              : " ~" + std::to_string(event.flow_ids(0))));
      }
    }
    EXPECT_EQ(events.at(0), "/marks 1 !start of trace");
    return {events.begin() + 1, events.end()};
  }

  std::ostringstream out_;
  PerfettoWriter writer_{out_};
};

TEST_F(PerfettoWriterTest, EachReceiptGetsItsOwnArrowFromTheSend) {
  writer_.WriteHeader(Outline());
  writer_.WriteMessage(Message("/c", 1, Outcome::kDelivered,
                               {{TransPerf::TRANSMIT_BEGIN, 10},
                                {TransPerf::DISPATCH, 20},
                                {TransPerf::NOTIFY, 40},
                                {TransPerf::CALLBACK, 30}}));
  writer_.WriteMessage(
      Message("/c", 2, Outcome::kDelivered,
              {{TransPerf::TRANSMIT_BEGIN, 10}, {TransPerf::DISPATCH, 25}}));
  EXPECT_EQ(
      Events(),
      (Lines{"talker/send /c 10 !seq 5 ~1", "first/receive /c 20 [seq 5 ~1",
             "first/receive /c 20 [DISPATCH -> CALLBACK",
             "first/receive /c 30 ]", "first/receive /c 30 [CALLBACK -> NOTIFY",
             "first/receive /c 40 ]", "first/receive /c 40 ]",
             "talker/send /c 10 !seq 5 to another reader ~2",
             "second/receive /c 25 !seq 5 ~2"}));
}

TEST_F(PerfettoWriterTest, AnArrowLeadsFromACauseToItsEffect) {
  writer_.WriteHeader(Outline());
  MessageRecord cause =
      Message("/in", 1, Outcome::kUnpaired, {{TransPerf::DISPATCH, 20}});
  MessageRecord effect =
      Message("/out", 1, Outcome::kLost, {{TransPerf::TRANSMIT_BEGIN, 30}});
  cause.causing = effect.caused_by = {1};
  writer_.WriteMessage(cause);
  writer_.WriteMessage(effect);
  const Lines events = Events();
  const std::string flow = events[0].substr(events[0].find('~'));
  EXPECT_EQ(events[1], "talker/send /out 30 !seq 5 " + flow);
}

TEST_F(PerfettoWriterTest, ShowsLossesMarksAndClockSteps) {
  Report outline = Outline();
  outline.add_marks()->set_reason("brake");
  outline.add_clock_steps()->set_step_ns(-2'000'000'000);
  writer_.WriteHeader(outline);
  writer_.WriteMessage(
      Message("/c", 1, Outcome::kLost, {{TransPerf::TRANSMIT_BEGIN, 10}}));
  writer_.WriteMessage(
      Message("/c", 2, Outcome::kUnpaired, {{TransPerf::DISPATCH, 20}}));
  EXPECT_EQ(
      Events(),
      (Lines{"/marks 0 !mark: brake", "/marks 0 !clock step of -2.00 s",
             "talker/send /c 10 !seq 5", "first/receive /c 10 !lost seq 5",
             "second/receive /c 20 !seq 5"}));
}

TEST_F(PerfettoWriterTest, ShowsBlindSpansThatOnlyTheReadingFound) {
  writer_.WriteHeader(Outline());
  writer_.WriteBlindSpans(WithBlindSpan(Outline()));
  EXPECT_EQ(Events().at(0).find("/marks 40 !blind span: Process second lacks"),
            0U);
}

TEST_F(PerfettoWriterTest, RunsThatOverlapNeverShareATrack) {
  writer_.WriteHeader(Outline());
  writer_.WriteRun({"t", 0, -1, {10, 30}});
  writer_.WriteRun({"t", 0, -1, {20, 40}});
  writer_.WriteRun({"t", 0, 3, {30, 50}});
  EXPECT_EQ(Events(),
            (Lines{"talker/task t 10 [t", "talker/task t 30 ]",
                   "talker/task t' 20 [t", "talker/task t' 40 ]",
                   "talker/task t 30 [t", "talker/task t 50 ]",
                   "talker/processor 3 30 [t", "talker/processor 3 50 ]"}));
}

TEST_F(PerfettoWriterTest, MeasuredSlicesHaveTheirPartsAsArguments) {
  writer_.WriteHeader(Outline());
  writer_.WriteRun({"t", 0, -1, {10, 30}, {}, TaskState::READY, kUsage});
  writer_.WriteCallback({{}, "/c", "r", 1, 5, {}, {12, 19}, kUndivided});
  perfetto::Trace trace;
  ASSERT_TRUE(trace.ParseFromString(out_.str()));
  std::string arguments;
  for (const perfetto::TracePacket& packet : trace.packet()) {
    for (const auto& argument : packet.track_event().debug_annotations()) {
      arguments +=
          argument.name() + "=" + std::to_string(argument.int_value()) + " ";
    }
  }
  EXPECT_EQ(arguments,
            "processor=-1 state=0 thread=8 cpu=1 cpu_ns=2 preempted_ns=3 "
            "blocked_ns=15 major_faults=6 "
            "thread=8 cpu_ns=2 off_cpu_ns=5 major_faults=0 ");
}

TEST_F(PerfettoWriterTest, NestedSpansShowTogetherUnderTheirThread) {
  writer_.WriteHeader(Outline());
  writer_.WriteRun({"inner", 0, kFirstThreadProcessor + 9, {10, 20}});
  writer_.WriteRun({"outer", 0, kFirstThreadProcessor + 9, {10, 30}});
  EXPECT_EQ(Events(),
            (Lines{"talker/task inner 10 [inner", "talker/task inner 20 ]",
                   "talker/thread 9 10 [inner", "talker/thread 9 20 ]",
                   "talker/task outer 10 [outer", "talker/task outer 30 ]",
                   "talker/thread 9' 10 [outer", "talker/thread 9' 30 ]"}));
}

}  // namespace

}  // namespace apollo::cyber::perf
