// Tracy's client sends its events to a profiler over TCP. conda-forge has no
// profiler that runs without a screen, so a thread here takes its place.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>

#include "tracy/common/TracyProtocol.hpp"
#include "tracy/common/TracyQueue.hpp"
#include "tracy/common/TracySocket.hpp"
#include "tracy/common/tracy_lz4.hpp"
#include "tracy/tracy/Tracy.hpp"

#include "cyber/benchmarks/recorder/caller.h"
#include "cyber/testing/eventually.h"

// The client would announce itself to the whole network, and only a flag of its
// own build can forbid that. This takes the place of the library's function, so
// that the client never has a socket to broadcast from.
bool tracy::UdpBroadcast::Open(const char* /*address*/, uint16_t /*port*/) {
  return false;
}

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using test_support::Eventually;
using tracy::QueueType;

// Receives the client's stream, and counts the points of plots in it.
class Receiver {
 public:
  explicit Receiver(uint16_t port) {
    Require(
        Eventually([&] { return socket_.ConnectBlocking("127.0.0.1", port); }),
        "Tracy's client listens");
    const uint32_t version = tracy::ProtocolVersion;
    socket_.Send(tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize);
    socket_.Send(&version, sizeof(version));
    tracy::HandshakeStatus status;
    tracy::WelcomeMessage welcome;
    Require(Read(&status, sizeof(status)) &&
                status == tracy::HandshakeWelcome &&
                Read(&welcome, sizeof(welcome)) &&
                welcome.pid == static_cast<uint64_t>(getpid()),
            "this process's Tracy client answers");
    thread_ = std::thread([this] {
      while (ReadFrame()) {
      }
    });
  }

  ~Receiver() {
    is_stopping_ = true;
    thread_.join();
  }

  uint64_t points() const { return points_; }

 private:
  // A compressed frame may refer to this much of the earlier ones.
  static constexpr size_t kWindow = 64 << 10;

  bool Read(void* out, int size) {
    constexpr int kPollMs = 100;
    return socket_.Read(out, size, kPollMs,
                        [this] { return is_stopping_.load(); });
  }

  bool ReadFrame() {
    tracy::lz4sz_t size;
    if (!Read(&size, sizeof(size))) {
      return false;
    }
    Require(size <= sizeof(compressed_), "Tracy's frame fits");
    if (!Read(compressed_, size)) {
      return false;
    }
    const int frame_size = tracy::LZ4_decompress_safe_usingDict(
        compressed_, frame_, size, sizeof(frame_), window_.data(),
        window_.size());
    Require(frame_size >= 0, "Tracy's frame can be decompressed");
    CountPoints(frame_size);
    window_.append(frame_, frame_size);
    window_.erase(0, window_.size() - std::min(window_.size(), kWindow));
    return true;
  }

  void CountPoints(int frame_size) {
    uint64_t points = 0;
    for (int at = 0; at < frame_size;) {
      const auto type = static_cast<QueueType>(frame_[at]);
      // Text is sent only with messages and in answer to queries.
      Require(type < QueueType::SingleStringData, "Tracy sends no text");
      points += type == QueueType::PlotDataInt;
      at += tracy::QueueDataSize[static_cast<int>(type)];
    }
    points_ += points;
  }

  tracy::Socket socket_;
  char compressed_[tracy::LZ4Size];
  char frame_[tracy::TargetFrameSize];
  std::string window_;
  std::atomic<uint64_t> points_{0};
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

// A point of a plot is Tracy's cheapest event with a time, a name and a number.
class TracyCaller : public CallerOf<TracyCaller> {
 public:
  explicit TracyCaller(uint16_t port) : receiver_(port) {}

  __attribute__((always_inline)) void Record(Channel channel,
                                             uint64_t seq) const {
    TracyPlot(channel.name, static_cast<int64_t>(seq));
  }

  bool HasRecorded(uint64_t calls) override {
    return Eventually([&] { return receiver_.points() == calls; });
  }

 private:
  Receiver receiver_;
};

}  // namespace

Caller* NewTracyCaller(uint16_t port) { return new TracyCaller(port); }

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
