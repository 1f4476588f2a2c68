#ifndef CYBER_TOOLS_CYBER_PERF_BASE_COMPRESSION_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_COMPRESSION_H_

// Streams of gzip and of Zstandard, through zlib and libzstd.

#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

enum class Compression { kNone, kGzip, kZstd };

constexpr Compression kCompressions[] = {Compression::kNone, Compression::kGzip,
                                         Compression::kZstd};

// Returns "", ".gz" or ".zst".
absl::string_view SuffixOf(Compression compression);

// The first goes by a file's name, and the second by its first four bytes.
Compression CompressionOfName(absl::string_view path);
Compression CompressionOfBytes(absl::string_view head);

// Returns `path` without its ".gz" or ".zst".
absl::string_view WithoutCompression(absl::string_view path);

// Turns one stream of bytes into another, a piece at a time, in bounded memory.
// With Compression::kNone it passes them on as they are. It is not thread-safe,
// and is of no more use after an error.
class Codec {
 public:
  // Takes the next piece of the result. Its error is returned by the call that
  // made the piece.
  using Sink = std::function<absl::Status(absl::string_view)>;

  // The result has a checksum.
  static std::unique_ptr<Codec> Compressor(Compression compression, Sink sink);

  // Reads any number of gzip members or Zstandard frames. Add() fails if they
  // are damaged, and Finish() if they are cut short. The sink has then had all
  // that could be decoded, which after damage may be wrong.
  static std::unique_ptr<Codec> Decompressor(Compression compression,
                                             Sink sink);

  Codec() = default;
  virtual ~Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  // `bytes` must be shorter than 4 GiB.
  virtual absl::Status Add(absl::string_view bytes) = 0;
  virtual absl::Status Finish() = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_COMPRESSION_H_
