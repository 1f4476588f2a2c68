#include "cyber/tools/cyber_perf/compare/budget.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"

#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/budget.pb.h"
#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/render/suggest.h"
#include "cyber/tools/cyber_perf/render/width.h"

namespace apollo::cyber::perf {

namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::TextFormat;
using Positions = TextFormat::ParseInfoTree;

constexpr uint32_t kFormatVersion = 1;
constexpr size_t kMaxBytes = 1 << 20;
constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool Mentions(absl::string_view text, absl::string_view part) {
  return text.find(part) != absl::string_view::npos;
}

std::vector<const FieldDescriptor*> FieldsSetIn(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

// Puts protobuf's `Message type "T" has no field named "F".` in the user's
// terms. Empty for any other complaint.
std::string ExplainUnknownField(const std::string& complaint) {
  std::istringstream in(complaint);
  std::string parts[4];
  for (std::string& part : parts) {
    std::getline(in, part, '"');
  }
  const Descriptor* const type =
      Budget::descriptor()->file()->pool()->FindMessageTypeByName(parts[1]);
  if (type == nullptr || !Mentions(parts[2], "no field named")) {
    return "";
  }
  std::vector<std::string> names;
  std::string list;
  for (int i = 0; i < type->field_count(); ++i) {
    names.emplace_back(type->field(i)->name());
    list += (i == 0 ? "" : ", ") + names.back();
  }
  return "'" + parts[3] + "' is unknown here; there are " + list + "." +
         DidYouMean(parts[3], names);
}

// What people type that protobuf's own complaint does not explain.
const char* Advice(absl::string_view complaint, absl::string_view line) {
  line = line.substr(0, line.find('#'));
  if (Mentions(line, "“") || Mentions(line, "”") || Mentions(line, "‘")) {
    return " Use straight quotes (\").";
  }
  if (Mentions(line, "\xC2\xA0")) {
    return " Replace the no-break spaces with plain ones.";
  }
  if (Mentions(line, "//") || Mentions(complaint, "identifier, got: /")) {
    return " Comments begin with #.";
  }
  if (Mentions(complaint, "Expected string") ||
      Mentions(complaint, "between number and identifier")) {
    return " Names and durations take quotes (p99: \"5ms\"); counts, rates and "
           "percentages are bare numbers.";
  }
  if (Mentions(complaint, "Expected \"{\"")) {
    return " Write rules and time limits in braces: channel { name: \"/a\" "
           "latency { p99: \"5ms\" } }.";
  }
  return "";
}

class BudgetReader : private google::protobuf::io::ErrorCollector {
 public:
  BudgetReader(std::string path, std::string* error)
      : path_(std::move(path)), error_(*error) {}

  bool Read(std::vector<Rule>* rules) {
    error_.clear();
    Budget budget;
    Positions positions;
    TextFormat::Parser parser;
    parser.RecordErrorsTo(this);
    parser.WriteLocationsTo(&positions);
    if (!Load() || !parser.ParseFromString(text_, &budget) || !error_.empty()) {
      return false;
    }
    if (budget.format_version() != kFormatVersion) {
      return Fail("has format_version " +
                  std::to_string(budget.format_version()) +
                  ", but this cyber_perf reads only version 1.");
    }
    const std::pair<const char*, Subject> kinds[] = {
        {"channel", Subject::kChannel},
        {"task", Subject::kTask},
        {"chain", Subject::kChain}};
    for (const auto& [kind, subject] : kinds) {
      const FieldDescriptor* field =
          Budget::descriptor()->FindFieldByName(kind);
      const auto& reflection = *Budget::GetReflection();
      for (int i = 0; i < reflection.FieldSize(budget, field); ++i) {
        Rule& rule = rules->emplace_back();
        rule.subject = subject;
        if (!ReadRule(reflection.GetRepeatedMessage(budget, field, i),
                      positions.GetLocation(field, i).line,
                      *positions.GetTreeForNested(field, i), &rule)) {
          return false;
        }
      }
    }
    return !rules->empty() ||
           Fail("has no rules. 'cyber_perf check --help' shows some.");
  }

 private:
  bool Fail(const std::string& cause) {
    error_ = path_ + ": " + cause;
    return false;
  }

  // Lines count from 0, as protobuf has them.
  bool FailAt(int line, const std::string& cause) {
    const std::string shown = Printable(Line(line));
    error_ = path_ + ":" + std::to_string(std::max(line, 0) + 1) + ": " +
             cause + (shown.empty() ? "" : "\n  ");
    absl::StrAppend(&error_, ClipToWidth(shown, 160));
    return false;
  }

  std::string Line(int number) const {
    std::istringstream in(text_);
    std::string line;
    for (int i = 0; i <= number; ++i) {
      line.clear();
      std::getline(in, line);
    }
    std::replace(line.begin(), line.end(), '\t', ' ');
    return line.erase(0, line.find_first_not_of(' '));
  }

  // Later errors are usually echoes of the first.
  void AddError(int line, int /*column*/,
                const std::string& complaint) override {
    if (error_.empty()) {
      const std::string unknown = ExplainUnknownField(complaint);
      FailAt(line, unknown.empty()
                       ? Printable(complaint) + Advice(complaint, Line(line))
                       : unknown);
    }
  }

  bool Load() {
    std::ifstream file(path_, std::ios::binary);
    std::string bytes(kMaxBytes + 1, '\0');
    bytes.resize(file.read(bytes.data(), kMaxBytes + 1).gcount());
    if (!file.is_open() || file.bad()) {
      return Fail(std::strerror(errno));
    }
    if (bytes.size() > kMaxBytes) {
      return Fail("is larger than a budget may be (1 MiB).");
    }
    if (bytes.find('\0') != std::string::npos) {
      return Fail("is not UTF-8 text. If it is UTF-16, save it as UTF-8.");
    }
    // To protobuf, a comment that ends in a lone CR runs on over the rules.
    const size_t begin =
        absl::StartsWith(bytes, kByteOrderMark) ? kByteOrderMark.size() : 0;
    for (size_t i = begin; i < bytes.size(); ++i) {
      if (bytes[i] != '\r' || bytes[i + 1] != '\n') {
        text_ += bytes[i] == '\r' ? '\n' : bytes[i];
      }
    }
    return true;
  }

  bool ReadRule(const Message& message, int rule_line,
                const Positions& positions, Rule* rule) {
    const auto& reflection = *message.GetReflection();
    for (const FieldDescriptor* field : FieldsSetIn(message)) {
      const std::string name(field->name());
      const int line = positions.GetLocation(field, -1).line;
      if (field->type() == FieldDescriptor::TYPE_STRING) {
        rule->pattern = Printable(reflection.GetString(message, field));
      } else if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
        if (!ReadTimeLimits(name, reflection.GetMessage(message, field), line,
                            *positions.GetTreeForNested(field, -1), rule)) {
          return false;
        }
      } else {
        const double value = field->type() == FieldDescriptor::TYPE_DOUBLE
                                 ? reflection.GetDouble(message, field)
                                 : reflection.GetUInt32(message, field);
        if (!std::isfinite(value) || value < 0) {
          return FailAt(line, name + " must be a number, 0 or more.");
        }
        rule->limits.push_back({name, "", value});
      }
    }
    if (rule->pattern.empty()) {
      return FailAt(rule_line, "this rule needs a name; \"*\" stands for all.");
    }
    if (rule->subject == Subject::kChain) {
      const std::vector<std::string> channels = SplitChain(rule->pattern);
      if (!channels.empty()) {
        rule->pattern = absl::StrJoin(channels, ",");
      } else if (!IsGlob(rule->pattern)) {
        return FailAt(rule_line,
                      "a chain's name is two or more channels: \"/a,/b\".");
      }
    }
    return !rule->limits.empty() ||
           FailAt(rule_line, "this rule sets no limit.");
  }

  bool ReadTimeLimits(const std::string& figure, const Message& message,
                      int line, const Positions& positions, Rule* rule) {
    const std::vector<const FieldDescriptor*> fields = FieldsSetIn(message);
    for (const FieldDescriptor* field : fields) {
      const std::string statistic(field->name());
      Duration limit;
      std::string cause = "it is below zero";
      if (!Duration::Parse(message.GetReflection()->GetString(message, field),
                           &limit, &cause) ||
          limit < Duration()) {
        return FailAt(positions.GetLocation(field, -1).line,
                      statistic + " must be a duration such as \"1.5ms\": " +
                          Printable(cause) + ".");
      }
      rule->limits.push_back(
          {figure, statistic, static_cast<double>(limit.ToNanosecond())});
    }
    return !fields.empty() || FailAt(line, figure + " sets no limit.");
  }

  const std::string path_;
  std::string& error_;
  std::string text_;
};

}  // namespace

bool ReadBudget(const std::string& path, std::vector<Rule>* rules,
                std::string* error) {
  rules->clear();
  return BudgetReader(path, error).Read(rules);
}

}  // namespace apollo::cyber::perf
