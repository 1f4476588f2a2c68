#include "cyber/tools/cyber_perf/trace/foreign_formats.h"

#include <utility>

#include "absl/strings/match.h"

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"

namespace apollo::cyber::perf {

absl::Status RefuseForeignFormats(absl::string_view head) {
  constexpr absl::string_view kUtf16 =
      "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
  constexpr std::pair<absl::string_view, absl::string_view> kFormats[] = {
      {"\xfd\x37zXZ", "compressed; unpack it first with unxz"},
      {"BZh", "compressed; unpack it first with bunzip2"},
      {"\x04\x22\x4d\x18", "compressed; unpack it first with unlz4"},
      {"PK\x03\x04", "compressed; unpack it first with unzip"},
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
  };
  for (const auto& [magic, advice] : kFormats) {
    if (absl::StartsWith(head, magic)) {
      return Error(advice);
    }
  }
  if (CompressionOfBytes(head) != Compression::kNone) {
    return Error("compressed twice; unpack it once with gunzip or unzstd");
  }
  constexpr size_t kTarMagicOffset = 257;
  if (head.size() > kTarMagicOffset && head.find('\0') < kTarMagicOffset &&
      absl::StartsWith(head.substr(kTarMagicOffset), "ustar")) {
    return Error(
        "a tar archive; unpack it with tar -xf, and give the directory");
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
