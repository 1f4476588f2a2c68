#include "cyber/common/config_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"

namespace apollo {
namespace cyber {
namespace common {

namespace {

constexpr size_t kMaxBytes = 1 << 20;
constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";

// Keeps only the first error, because later ones usually follow from it.
struct FirstError : google::protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string& message) override {
    if (text.empty()) {
      text = std::to_string(line + 1) + ":" + std::to_string(column + 1) +
             ": " + message;
    }
  }

  std::string text;
};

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

}  // namespace

std::string ConfigPath() {
  const char* root = std::getenv("CYBER_PATH");
  const bool is_set = root != nullptr && *root != '\0';
  return std::string(is_set ? root : "/apollo/cyber") + "/conf/cyber.pb.conf";
}

bool ReadConfigFile(const std::string& path, proto::CyberConfig* config,
                    std::string* error) {
  config->Clear();
  const auto fail = [&](const std::string& cause) {
    config->Clear();
    *error = path + ":" + cause;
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

  FirstError first_error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&first_error);
  return parser.ParseFromString(text, config) || fail(first_error.text);
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
