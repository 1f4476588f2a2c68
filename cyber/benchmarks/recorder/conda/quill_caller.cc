#include <chrono>
#include <string>

#include "quill/Backend.h"
#include "quill/Frontend.h"
#include "quill/LogMacros.h"
#include "quill/Logger.h"
#include "quill/sinks/FileSink.h"

#include "cyber/benchmarks/command.h"
#include "cyber/benchmarks/recorder/caller.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

// The queue never grows. It holds the batches of one sleep of the backend, and
// is no larger, so that it stays in the caches.
struct QueueOptions : quill::FrontendOptions {
  static constexpr quill::QueueType queue_type =
      quill::QueueType::BoundedBlocking;
  static constexpr uint32_t initial_queue_capacity = 256 << 10;
};
using Frontend = quill::FrontendImpl<QueueOptions>;

class QuillCaller : public CallerOf<QuillCaller> {
 public:
  QuillCaller()
      : path_(directory_.path() + "/log"),
        logger_(Frontend::create_or_get_logger(
            "bench", Frontend::create_or_get_sink<quill::FileSink>(path_),
            quill::PatternFormatterOptions("%(message)\t%(time)"),
            quill::ClockSourceType::Tsc)) {
    quill::BackendOptions options;
    // By default the backend polls, which takes the queue's cache lines from
    // the caller.
    options.sleep_duration = std::chrono::milliseconds(10);
    quill::Backend::start(options);
    Frontend::preallocate();
  }

  ~QuillCaller() override { quill::Backend::stop(); }

  __attribute__((always_inline)) void Record(Channel channel,
                                             uint64_t seq) const {
    QUILL_LOG_INFO(logger_, "{}\t{}", channel.id, seq);
  }

  bool HasRecorded(uint64_t calls) override {
    logger_->flush_log();
    return std::stoull(RunCommand({"wc", "-l", path_}).output) == calls;
  }

 private:
  const test_support::TemporaryDirectory directory_;
  const std::string path_;
  Frontend::logger_t* const logger_;
};

}  // namespace

std::unique_ptr<Caller> NewQuillCaller() {
  return std::make_unique<QuillCaller>();
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
