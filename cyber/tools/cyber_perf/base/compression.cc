#include "cyber/tools/cyber_perf/base/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "cyber/tools/cyber_perf/base/status.h"

namespace apollo::cyber::perf {

namespace {

// This asks zlib for its largest window, and for gzip's header and checksum.
constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kDefaultMemoryLevel = 8;

// Both libraries fail to start only for lack of memory.
void RequireMemory(bool has_started) {
  if (!has_started) {
    throw std::bad_alloc();
  }
}

absl::Status CutShortUnless(bool is_complete) {
  return is_complete ? absl::OkStatus() : Error("unexpected end");
}

class PassThrough : public Codec {
 public:
  explicit PassThrough(Sink sink) : sink_(std::move(sink)) {}

  absl::Status Add(absl::string_view bytes) override { return sink_(bytes); }
  absl::Status Finish() override { return absl::OkStatus(); }

 private:
  const Sink sink_;
};

// Has a buffer for a library to fill.
class BufferedCodec : public Codec {
 protected:
  explicit BufferedCodec(Sink sink) : sink_(std::move(sink)) {}

  absl::Status Emit(size_t size) const {
    return size > 0 ? sink_({buffer_.data(), size}) : absl::OkStatus();
  }

  std::array<char, ZSTD_BLOCKSIZE_MAX> buffer_;

 private:
  const Sink sink_;
};

class GzipCodec : public BufferedCodec {
 protected:
  using BufferedCodec::BufferedCodec;

  // Calls inflate() or deflate() until it has taken `*bytes` and has no more to
  // give, or until the member ends. Leaves in `*bytes` what it did not take.
  absl::Status Run(int (*step)(z_stream*, int), int flush,
                   absl::string_view* bytes) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes->data());
    stream_.avail_in = static_cast<uInt>(bytes->size());
    int result = Z_OK;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      result = step(&stream_, flush);
      CYBER_PERF_RETURN_IF_ERROR(Emit(buffer_.size() - stream_.avail_out));
    } while (result == Z_OK && stream_.avail_out == 0);
    bytes->remove_prefix(bytes->size() - stream_.avail_in);
    has_member_ended_ = result == Z_STREAM_END;
    // Z_BUF_ERROR only says that there was nothing to do.
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR
               ? absl::OkStatus()
               : Error(stream_.msg != nullptr ? stream_.msg : zError(result));
  }

  z_stream stream_ = {};
  bool has_member_ended_ = false;
};

class GzipCompressor : public GzipCodec {
 public:
  explicit GzipCompressor(Sink sink) : GzipCodec(std::move(sink)) {
    RequireMemory(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                               kGzipWindowBits, kDefaultMemoryLevel,
                               Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

  absl::Status Add(absl::string_view bytes) override {
    return Run(deflate, Z_NO_FLUSH, &bytes);
  }
  absl::Status Finish() override {
    absl::string_view nothing;
    return Run(deflate, Z_FINISH, &nothing);
  }
};

class GzipDecompressor : public GzipCodec {
 public:
  explicit GzipDecompressor(Sink sink) : GzipCodec(std::move(sink)) {
    RequireMemory(inflateInit2(&stream_, kGzipWindowBits) == Z_OK);
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  absl::Status Add(absl::string_view bytes) override {
    while (!bytes.empty()) {
      if (has_member_ended_) {
        // Like gzip, this allows a file to be padded with zeros.
        if (bytes.find_first_not_of('\0') == absl::string_view::npos) {
          is_in_padding_ = true;
          break;
        }
        if (is_in_padding_) {
          return Error("data after padding");
        }
        inflateReset(&stream_);
      }
      CYBER_PERF_RETURN_IF_ERROR(Run(inflate, Z_NO_FLUSH, &bytes));
    }
    return absl::OkStatus();
  }
  absl::Status Finish() override { return CutShortUnless(has_member_ended_); }

 private:
  bool is_in_padding_ = false;
};

absl::Status ZstdStatus(size_t result) {
  return ZSTD_isError(result) != 0 ? Error(ZSTD_getErrorName(result))
                                   : absl::OkStatus();
}

class ZstdCompressor : public BufferedCodec {
 public:
  explicit ZstdCompressor(Sink sink) : BufferedCodec(std::move(sink)) {
    RequireMemory(context_ != nullptr);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

  absl::Status Add(absl::string_view bytes) override {
    return Run(bytes, ZSTD_e_continue);
  }
  absl::Status Finish() override { return Run("", ZSTD_e_end); }

 private:
  absl::Status Run(absl::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer input = {bytes.data(), bytes.size(), 0};
    size_t unwritten = 0;
    do {
      ZSTD_outBuffer output = {buffer_.data(), buffer_.size(), 0};
      unwritten = ZSTD_compressStream2(context_, &output, &input, directive);
      CYBER_PERF_RETURN_IF_ERROR(ZstdStatus(unwritten));
      CYBER_PERF_RETURN_IF_ERROR(Emit(output.pos));
    } while (directive == ZSTD_e_end ? unwritten > 0 : input.pos < input.size);
    return absl::OkStatus();
  }

  ZSTD_CCtx* const context_ = ZSTD_createCCtx();
};

class ZstdDecompressor : public BufferedCodec {
 public:
  explicit ZstdDecompressor(Sink sink) : BufferedCodec(std::move(sink)) {
    RequireMemory(context_ != nullptr);
    // `zstd --long` may write larger windows than the library takes by default.
    ZSTD_DCtx_setParameter(
        context_, ZSTD_d_windowLogMax,
        ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

  // A call that fails gives no output. So each gets only what the library asks
  // for, which is one block at most, and that always fits the buffer.
  absl::Status Add(absl::string_view bytes) override {
    while (!bytes.empty()) {
      ZSTD_inBuffer input = {bytes.data(),
                             std::clamp<size_t>(wanted_, 1, bytes.size()), 0};
      ZSTD_outBuffer output = {buffer_.data(), buffer_.size(), 0};
      wanted_ = ZSTD_decompressStream(context_, &output, &input);
      CYBER_PERF_RETURN_IF_ERROR(ZstdStatus(wanted_));
      CYBER_PERF_RETURN_IF_ERROR(Emit(output.pos));
      bytes.remove_prefix(input.pos);
    }
    return absl::OkStatus();
  }
  absl::Status Finish() override { return CutShortUnless(wanted_ == 0); }

 private:
  ZSTD_DCtx* const context_ = ZSTD_createDCtx();
  // It is 0 between two frames.
  size_t wanted_ = 1;
};

template <typename Gzip, typename Zstd>
std::unique_ptr<Codec> MakeCodec(Compression compression, Codec::Sink sink) {
  switch (compression) {
    case Compression::kGzip:
      return std::make_unique<Gzip>(std::move(sink));
    case Compression::kZstd:
      return std::make_unique<Zstd>(std::move(sink));
    case Compression::kNone:
      break;
  }
  return std::make_unique<PassThrough>(std::move(sink));
}

}  // namespace

absl::string_view SuffixOf(Compression compression) {
  switch (compression) {
    case Compression::kGzip:
      return ".gz";
    case Compression::kZstd:
      return ".zst";
    case Compression::kNone:
      break;
  }
  return "";
}

Compression CompressionOfName(absl::string_view path) {
  for (const Compression each : {Compression::kGzip, Compression::kZstd}) {
    if (absl::EndsWith(path, SuffixOf(each))) {
      return each;
    }
  }
  return Compression::kNone;
}

Compression CompressionOfBytes(absl::string_view head) {
  if (absl::StartsWith(head, "\x1f\x8b")) {
    return Compression::kGzip;
  }
  // pzstd begins with a skippable frame, which has one of sixteen magics.
  const bool is_skippable = head.size() >= 4 && (head[0] & 0xf0) == 0x50 &&
                            head.substr(1, 3) == "\x2a\x4d\x18";
  return is_skippable || absl::StartsWith(head, "\x28\xb5\x2f\xfd")
             ? Compression::kZstd
             : Compression::kNone;
}

absl::string_view WithoutCompression(absl::string_view path) {
  return absl::StripSuffix(path, SuffixOf(CompressionOfName(path)));
}

std::unique_ptr<Codec> Codec::Compressor(Compression compression, Sink sink) {
  return MakeCodec<GzipCompressor, ZstdCompressor>(compression,
                                                   std::move(sink));
}

std::unique_ptr<Codec> Codec::Decompressor(Compression compression, Sink sink) {
  return MakeCodec<GzipDecompressor, ZstdDecompressor>(compression,
                                                       std::move(sink));
}

}  // namespace apollo::cyber::perf
