#ifndef CYBER_COMMON_TEXT_FORMAT_ERROR_H_
#define CYBER_COMMON_TEXT_FORMAT_ERROR_H_

#include <string>

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/stubs/common.h"

namespace apollo {
namespace cyber {
namespace common {

// Collects the first error in a protobuf text, with any version of protobuf.
// Later errors usually follow from the first, so they are not kept.
class TextFormatError : public google::protobuf::io::ErrorCollector {
 public:
  // This is empty if there was no error.
  const std::string& message() const { return message_; }

  // These count from 0. The line is -1 if the error concerns the whole text.
  int line() const { return line_; }
  int column() const { return column_; }

 private:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
#else
  void AddError(int line, int column, const std::string& message) override {
#endif
    if (message_.empty()) {
      message_.assign(message.data(), message.size());
      line_ = line;
      column_ = column;
    }
  }

  std::string message_;
  int line_ = -1;
  int column_ = 0;
};

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_COMMON_TEXT_FORMAT_ERROR_H_
