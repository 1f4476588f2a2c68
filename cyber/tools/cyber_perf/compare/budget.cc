#include "cyber/tools/cyber_perf/compare/budget.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"

#include "cyber/common/text_format_error.h"
#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/budget.pb.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::TextFormat;
using Positions = TextFormat::ParseInfoTree;

constexpr uint32_t kFormatVersion = 1;
constexpr size_t kMaxBytes = 1 << 20;
constexpr size_t kMaxQuotedColumns = 160;

std::vector<const FieldDescriptor*> FieldsSetIn(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

// Returns a hint for common mistakes that protobuf's complaint does not
// explain.
const char* HintFor(absl::string_view complaint, absl::string_view line) {
  line = line.substr(0, line.find('#'));
  if (absl::StrContains(line, "“") || absl::StrContains(line, "”") ||
      absl::StrContains(line, "‘")) {
    return " Use straight quotes (\").";
  }
  if (absl::StrContains(line, "\xC2\xA0")) {
    return " Replace the no-break spaces with plain ones.";
  }
  if (absl::StrContains(line, "//") ||
      absl::StrContains(complaint, "identifier, got: /")) {
    return " Comments begin with #.";
  }
  if (absl::StrContains(complaint, "Expected string") ||
      absl::StrContains(complaint, "between number and identifier")) {
    return " Names and durations take quotes (p99: \"5ms\"); counts, rates and "
           "percentages are bare numbers.";
  }
  if (absl::StrContains(complaint, "Expected \"{\"")) {
    return " Write rules and time limits in braces: channel { name: \"/a\" "
           "latency { p99: \"5ms\" } }.";
  }
  return "";
}

// Puts protobuf's complaint about `line` in the user's terms. One that reads
// `Message type "T" has no field named "F".` gets a list of the fields of T.
std::string Explain(absl::string_view complaint, absl::string_view line) {
  const std::vector<std::string> parts = absl::StrSplit(complaint, '"');
  if (parts.size() < 4 || !absl::StrContains(parts[2], "no field named")) {
    return Printable(complaint) + HintFor(complaint, line);
  }
  const Descriptor* const type =
      Budget::descriptor()->file()->pool()->FindMessageTypeByName(parts[1]);
  if (type == nullptr) {
    return Printable(complaint);
  }
  std::vector<std::string> names(type->field_count());
  for (int i = 0; i < type->field_count(); ++i) {
    names[i] = type->field(i)->name();
  }
  return absl::StrCat("'", parts[3], "' is unknown here; there are ",
                      absl::StrJoin(names, ", "), ".",
                      DidYouMean(parts[3], names));
}

// Returns the file's text, with "\n" at the end of each line.
absl::StatusOr<std::string> ReadText(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(kMaxBytes + 1, '\0');
  bytes.resize(file.read(bytes.data(), kMaxBytes + 1).gcount());
  if (!file.is_open() || file.bad()) {
    return Error(path, ": ", std::strerror(errno));
  }
  if (bytes.size() > kMaxBytes) {
    return Error(path, ": is larger than a budget may be (1 MiB).");
  }
  if (absl::StrContains(bytes, '\0')) {
    return Error(path,
                 ": is not UTF-8 text. If it is UTF-16, save it as UTF-8.");
  }
  // Protobuf ends a comment only at "\n", so it would skip rules after a lone
  // "\r".
  return absl::StrReplaceAll(WithoutByteOrderMark(bytes),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

// Rules are read by reflection, so a new limit in budget.proto needs no code
// here. Line numbers count from 0, as they do in protobuf.
class BudgetParser {
 public:
  BudgetParser(std::string path, std::string text)
      : path_(std::move(path)), text_(std::move(text)) {}

  absl::StatusOr<std::vector<Rule>> Parse() const {
    Budget budget;
    Positions positions;
    common::TextFormatError error;
    TextFormat::Parser parser;
    parser.RecordErrorsTo(&error);
    parser.WriteLocationsTo(&positions);
    const bool is_parsed = parser.ParseFromString(text_, &budget);
    if (!error.message().empty()) {
      return ErrorAt(error.line(),
                     Explain(error.message(), Line(error.line())));
    }
    if (!is_parsed) {
      return Error(path_, ": is not protobuf text.");
    }
    if (budget.format_version() != kFormatVersion) {
      return Error(path_, ": has format_version ", budget.format_version(),
                   ", but this cyber_perf reads only version 1.");
    }
    std::vector<Rule> rules;
    const auto& reflection = *Budget::GetReflection();
    // Each repeated field holds the rules of one kind.
    for (const FieldDescriptor* field : FieldsSetIn(budget)) {
      for (int i = 0;
           field->is_repeated() && i < reflection.FieldSize(budget, field);
           ++i) {
        Rule& rule = rules.emplace_back();
        rule.kind = field->name();
        CYBER_PERF_RETURN_IF_ERROR(
            ReadRule(reflection.GetRepeatedMessage(budget, field, i),
                     positions.GetLocation(field, i).line,
                     *positions.GetTreeForNested(field, i), &rule));
      }
    }
    if (rules.empty()) {
      return Error(path_,
                   ": has no rules. 'cyber_perf check --help' shows some.");
    }
    return rules;
  }

 private:
  // Returns an error that gives the place and the cause, and quotes the line.
  template <typename... Pieces>
  absl::Status ErrorAt(int line, const Pieces&... cause) const {
    const std::string quoted = Printable(Line(line));
    return Error(path_, ":", std::max(line, 0) + 1, ": ", cause...,
                 quoted.empty() ? "" : "\n  ",
                 ClipToWidth(quoted, kMaxQuotedColumns));
  }

  // Returns a line without its indentation, or "" if there is no such line.
  std::string Line(int number) const {
    const std::vector<absl::string_view> lines = absl::StrSplit(text_, '\n');
    if (number < 0 || number >= static_cast<int>(lines.size())) {
      return "";
    }
    std::string line = absl::StrReplaceAll(lines[number], {{"\t", " "}});
    return line.erase(0, line.find_first_not_of(' '));
  }

  absl::Status ReadRule(const Message& message, int rule_line,
                        const Positions& positions, Rule* rule) const {
    const auto& reflection = *message.GetReflection();
    for (const FieldDescriptor* field : FieldsSetIn(message)) {
      const std::string name(field->name());
      const int line = positions.GetLocation(field, -1).line;
      if (field->type() == FieldDescriptor::TYPE_STRING) {
        rule->pattern = Printable(reflection.GetString(message, field));
      } else if (field->type() == FieldDescriptor::TYPE_BOOL) {
        rule->is_direct = reflection.GetBool(message, field);
      } else if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
        CYBER_PERF_RETURN_IF_ERROR(
            ReadTimeLimits(name, reflection.GetMessage(message, field), line,
                           *positions.GetTreeForNested(field, -1), rule));
      } else {
        const double value = field->type() == FieldDescriptor::TYPE_DOUBLE
                                 ? reflection.GetDouble(message, field)
                                 : reflection.GetUInt32(message, field);
        if (!std::isfinite(value) || value < 0) {
          return ErrorAt(line, name, " must be a number, 0 or more.");
        }
        if (name != "max_unseen_percent") {
          rule->limits.push_back({name, "", value});
        } else if (value > 100) {
          return ErrorAt(line, name, " must be from 0 to 100.");
        } else {
          rule->max_unseen_percent = value;
        }
      }
    }
    if (rule->pattern.empty()) {
      return ErrorAt(rule_line,
                     "this rule needs a name; \"*\" stands for all.");
    }
    if (rule->kind == "chain") {
      const std::vector<std::string> channels = SplitChain(rule->pattern);
      if (!channels.empty()) {
        rule->pattern = absl::StrJoin(channels, ",");
      } else if (!IsGlob(rule->pattern)) {
        return ErrorAt(rule_line,
                       "a chain's name is two or more channels: \"/a,/b\".");
      }
    }
    return rule->limits.empty() ? ErrorAt(rule_line, "this rule sets no limit.")
                                : absl::OkStatus();
  }

  absl::Status ReadTimeLimits(const std::string& figure, const Message& message,
                              int line, const Positions& positions,
                              Rule* rule) const {
    const std::vector<const FieldDescriptor*> fields = FieldsSetIn(message);
    for (const FieldDescriptor* field : fields) {
      const std::string statistic(field->name());
      const std::string text =
          message.GetReflection()->GetString(message, field);
      Duration limit;
      std::string cause = "it is below zero";
      if (!Duration::Parse(text, &limit, &cause) || limit < Duration()) {
        return ErrorAt(
            positions.GetLocation(field, -1).line, statistic,
            " must be a duration such as \"1.5ms\": ", Printable(cause), ".");
      }
      rule->limits.push_back(
          {figure, statistic, static_cast<double>(limit.ToNanosecond())});
    }
    return fields.empty() ? ErrorAt(line, figure, " sets no limit.")
                          : absl::OkStatus();
  }

  const std::string path_;
  const std::string text_;
};

}  // namespace

absl::StatusOr<std::vector<Rule>> ReadBudget(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadText(path);
  CYBER_PERF_RETURN_IF_ERROR(text.status());
  return BudgetParser(path, *text).Parse();
}

}  // namespace apollo::cyber::perf
