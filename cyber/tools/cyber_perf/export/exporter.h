#ifndef CYBER_TOOLS_CYBER_PERF_EXPORT_EXPORTER_H_
#define CYBER_TOOLS_CYBER_PERF_EXPORT_EXPORTER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

constexpr int kNoProcess = -1;

// A message on its way to one reader.
struct MessageRecord {
  enum class Outcome {
    kDelivered,  // Both ends are in the trace.
    kUnpaired,   // It was received, but its send is not in the trace.
    kHistory,    // It was received, but sent before the reader joined.
    kDuplicate,  // This reader had received it already.
    kLost,       // This reader missed it.
    kMaybeLost,  // This reader may have missed it, in a blind span.
    kUnread,     // No reader received it or lost it; `reader` is kNoProcess.
  };

  bool HasReceipt() const { return outcome < Outcome::kLost; }

  Outcome outcome = Outcome::kDelivered;
  absl::string_view channel;
  uint64_t seq = 0;
  int writer = kNoProcess;
  int reader = kNoProcess;
  // This is true in exactly one of the records of a send.
  bool first_of_send = false;
  StageStamps stamps = {};
  // It is set only if the message was delivered, and the clocks can time it.
  std::optional<int64_t> latency_ns = std::nullopt;
  // Each recorded cause has a number, which its receipt has in `causing` and
  // the first record of its effect in `caused_by`.
  std::vector<uint64_t> caused_by = {};
  std::vector<uint64_t> causing = {};
  // A loss that showed only after the horizon has one record, which is that of
  // its first message and counts them all.
  int64_t count = 1;
};

// What a named reader did with a message that had reached its process.
struct CallbackRecord {
  enum class Outcome { kCalled, kSkipped, kMaybeSkipped };

  Outcome outcome = Outcome::kCalled;
  absl::string_view channel;
  absl::string_view consumer;
  int process = kNoProcess;
  uint64_t seq = 0;
  // Only a callback may lack this.
  std::optional<int64_t> dispatch_ns;
  // It is empty unless the reader was called.
  TimeSpan span = {};
  std::optional<fact::Usage> usage = std::nullopt;
  // This is as in a MessageRecord, for a long series of skips.
  int64_t count = 1;
};

// A send, and one message that the program says it rests on.
struct CauseRecord {
  struct Input {
    absl::string_view channel;
    uint64_t seq = 0;
  };

  absl::string_view channel;
  uint64_t seq = 0;
  int writer = kNoProcess;
  int64_t sent_ns = 0;
  // Without it, the record stands for causes that the recorder had no room for.
  std::optional<Input> input = std::nullopt;
};

// A task's time from SWAP_IN to SWAP_OUT.
struct RunRecord {
  absl::string_view task;
  int process = kNoProcess;
  int processor = -1;
  TimeSpan span;
  std::optional<int64_t> wait_ns = std::nullopt;
  TaskState end_state = TaskState::READY;
  std::optional<fact::Usage> usage = std::nullopt;
};

// The base of the export formats. It turns facts into a record for each
// message, each skip, each cause, and each timed run and callback that the
// report counts. Runs come in the order of their ends. Messages come once it is
// known what became of them, in no set order.
class Exporter : public Observer {
 public:
  // `outline` is as for Observer::Begin().
  virtual void WriteHeader(const Report& outline) = 0;
  virtual void WriteMessage(const MessageRecord& message) = 0;
  virtual void WriteCallback(const CallbackRecord& callback) = 0;
  virtual void WriteRun(const RunRecord& run) = 0;
  virtual void WriteCause(const CauseRecord& cause) = 0;

  // The caller ends an export with this, since only the finished report has all
  // the blind spans.
  virtual void WriteBlindSpans(const Report& report) = 0;

 protected:
  static std::map<std::string, int> ProcessesByPath(const Report& report);

 private:
  // The messages that a reader has missed since its last, while it is not known
  // whether it has left.
  struct UndecidedLoss {
    MessageRecord record;
    int64_t last_sent_ns;
  };

  // A channel and the index of a reader, and then that of a consumer.
  using ReaderKey = std::pair<ChannelId, uint32_t>;
  using ConsumerKey = std::pair<ReaderKey, uint32_t>;

  static ReaderKey KeyOf(ReaderId id) { return {id.channel, id.index}; }
  static ConsumerKey KeyOf(const ConsumerId& id) {
    return {KeyOf(id.reader), id.index};
  }

  // A channel, the index of a reader or -1 for the writer, and a number.
  using MessageEnd = std::tuple<ChannelId, int64_t, int64_t>;

  static MessageEnd EndOf(SendId id) { return {id.channel, -1, id.number}; }
  static MessageEnd EndOf(ReceiptId id) {
    return {id.reader.channel, id.reader.index, id.number};
  }

  using FactSink::Add;
  void Begin(const Report& outline, TimeSpan range) final;
  void Add(const fact::NewChannel& channel) final;
  void Add(const fact::Delivery& delivery) final;
  void Add(const fact::UnpairedReceipt& unpaired) final;
  void Add(const fact::Miss& miss) final;
  void Add(const fact::SendClosed& closed) final;
  void Add(const fact::Callback& callback) final;
  void Add(const fact::CallbackEnd& end) final;
  void Add(const fact::Skip& skip) final;
  void Add(const fact::Work& work) final;
  void Add(const fact::NewTask& task) final { tasks_.push_back(task); }
  void Add(const fact::Run& run) final;

  MessageRecord RecordOf(const fact::Send& send, const StageStamps& stamps,
                         bool is_first);
  // Removes and returns the numbers of the causes that `message` is an end of.
  std::vector<uint64_t> TakeCauses(const MessageEnd& message);

  TimeSpan range_;
  LinedUpClocks lined_up_;
  std::vector<absl::string_view> channel_names_;
  std::vector<fact::NewTask> tasks_;
  // This has the sends and the receipts that are not written yet.
  std::map<MessageEnd, std::vector<uint64_t>> causes_;
  uint64_t last_cause_ = 0;
  std::map<ReaderKey, UndecidedLoss> undecided_losses_;
  std::map<ConsumerKey, CallbackRecord> undecided_skips_;
  // This has the blind spans of each process that are known from the start.
  std::vector<SpanSet> blind_spans_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_EXPORTER_H_
