#include "cyber/common/config_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "google/protobuf/text_format.h"

#include "cyber/common/known_settings.h"
#include "cyber/common/text_format_error.h"

namespace apollo {
namespace cyber {
namespace common {

namespace {

constexpr size_t kMaxBytes = 1 << 20;
constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";

// Returns 0 or an errno. Reads one byte more than kMaxBytes, so that the caller
// can detect a file that is too large.
int ReadFile(const std::string& path, std::string* text) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path.c_str(), "re"), std::fclose);
  if (file == nullptr) {
    return errno;
  }
  text->resize(kMaxBytes + 1);
  text->resize(std::fread(&(*text)[0], 1, text->size(), file.get()));
  return std::ferror(file.get()) ? errno : 0;
}

// Names the first few, so that the log gets one short line.
std::string Describe(const std::vector<UnknownSetting>& settings) {
  constexpr size_t kMaxNamed = 8;
  constexpr size_t kMaxNameBytes = 80;
  std::string text;
  for (size_t i = 0; i < std::min(settings.size(), kMaxNamed); ++i) {
    text += (i == 0 ? "\"" : ", \"") +
            settings[i].name.substr(0, kMaxNameBytes) + "\" (line " +
            std::to_string(settings[i].line + 1) + ")";
  }
  if (settings.size() > kMaxNamed) {
    text += " and " + std::to_string(settings.size() - kMaxNamed) + " more";
  }
  return text;
}

}  // namespace

std::string ConfigPath() {
  const char* root = std::getenv("CYBER_PATH");
  const bool is_set = root != nullptr && *root != '\0';
  return std::string(is_set ? root : "/apollo/cyber") + "/conf/cyber.pb.conf";
}

bool ReadConfigFile(const std::string& path, proto::CyberConfig* config,
                    std::string* problem) {
  config->Clear();
  problem->clear();
  const auto fail = [&](const std::string& cause) {
    config->Clear();
    *problem = path + ":" + cause;
    return false;
  };

  std::string text;
  if (const int code = ReadFile(path, &text)) {
    return code == ENOENT || fail(std::string(" ") + std::strerror(code));
  }
  if (text.size() > kMaxBytes) {
    return fail(" larger than the limit of 1 MiB");
  }
  if (text.find('\0') != std::string::npos) {
    return fail(" not UTF-8 text; if it is UTF-16, save it as UTF-8");
  }
  if (text.rfind(kByteOrderMark, 0) == 0) {
    text.erase(0, std::strlen(kByteOrderMark));
  }

  // Protobuf does not end a comment at a lone CR, and would ignore the settings
  // after it.
  if (text.find('\n') == std::string::npos) {
    std::replace(text.begin(), text.end(), '\r', '\n');
  }

  TextFormatError error;
  const KnownSettings known = KeepKnownSettings(text, &error);
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  if (!error.message().empty() || !parser.ParseFromString(known.text, config)) {
    return fail(std::to_string(error.line() + 1) + ":" +
                std::to_string(error.column() + 1) + ": " + error.message());
  }
  if (!known.doubtful.empty()) {
    *problem =
        path + ": unknown settings have no effect: " + Describe(known.doubtful);
  }
  return true;
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
