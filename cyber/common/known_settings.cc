#include "cyber/common/known_settings.h"

#include <memory>
#include <set>
#include <utility>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/message.h"
#include "google/protobuf/text_format.h"

#include "cyber/common/text_format_error.h"
#include "cyber/proto/cyber_conf.pb.h"

namespace apollo {
namespace cyber {
namespace common {

namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::Tokenizer;

// Copies a text token by token, and takes back each setting that is unknown. It
// recurses only into known sections, so no text can exhaust the stack.
class Sieve {
 public:
  Sieve(const std::string& text, google::protobuf::io::ErrorCollector* errors)
      : input_(text.data(), static_cast<int>(text.size())),
        tokens_(&input_, errors) {
    tokens_.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
    tokens_.set_allow_f_after_float(true);
    tokens_.Next();
  }

  KnownSettings Sift() && {
    SiftSection(*proto::CyberConfig::descriptor(), /*has_effect=*/true);
    while (!At(Tokenizer::TYPE_END)) {
      Take();
    }
    return {Layout(), std::move(doubtful_)};
  }

 private:
  void SiftSection(const Descriptor& section, bool has_effect) {
    std::set<const FieldDescriptor*> given;
    while (At(Tokenizer::TYPE_IDENTIFIER)) {
      const size_t begin = kept_.size();
      const Tokenizer::Token name = tokens_.current();
      const FieldDescriptor* field = section.FindFieldByName(name.text);
      // A fork may have made this field repeated.
      if (!has_effect && field != nullptr && !field->is_repeated() &&
          !given.insert(field).second) {
        field = nullptr;
      }
      const bool is_known = TakeSetting(field, has_effect);
      TakeOneOf(",;");
      if (!is_known) {
        kept_.resize(begin);
        if (has_effect) {
          doubtful_.push_back({name.text, name.line});
        }
      }
    }
  }

  // Takes a setting of `field`, which is null if there is no such field.
  // Returns false if the setting is well formed but unknown.
  bool TakeSetting(const FieldDescriptor* field, bool has_effect) {
    const size_t begin = kept_.size();
    const std::string name = tokens_.current().text;
    Take();
    const bool has_colon = TakeOneOf(":");
    // This is kept whole, and in any section, so that a typo in it or a
    // misplaced brace before it is an error.
    if (name == "perf_conf") {
      TakeValue(has_colon);
      return true;
    }
    if (field != nullptr && field->message_type() != nullptr &&
        (has_effect || AtOneOf(field->is_repeated() ? "{<[" : "{<"))) {
      SiftSections(*field->message_type(),
                   has_effect && name != "transport_conf");
      return true;
    }
    const bool is_well_formed = TakeValue(has_colon);
    return !is_well_formed ||
           (field != nullptr && (has_effect || Suits(*field, begin)));
  }

  // Sifts one section, or a list of them.
  void SiftSections(const Descriptor& section, bool has_effect) {
    const bool is_list = TakeOneOf("[");
    do {
      if (TakeOneOf("{<")) {
        SiftSection(section, has_effect);
        TakeOneOf("}>");
      }
    } while (is_list && TakeOneOf(","));
    TakeOneOf("]");
  }

  // Returns whether the setting from `begin` on has a value of `field`'s type.
  bool Suits(const FieldDescriptor& field, size_t begin) const {
    std::string setting;
    for (size_t i = begin; i < kept_.size(); ++i) {
      setting += kept_[i].text + ' ';
    }
    const std::unique_ptr<google::protobuf::Message> section(
        google::protobuf::MessageFactory::generated_factory()
            ->GetPrototype(field.containing_type())
            ->New());
    TextFormatError ignored;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&ignored);
    return parser.ParseFromString(setting, section.get());
  }

  // Takes a value of any type. Returns false if there is no whole one.
  bool TakeValue(bool follows_colon) {
    if (TakeOneOf("{<[")) {
      return TakeUntilClosed();
    }
    if (!follows_colon) {
      return false;
    }
    TakeOneOf("-");
    if (At(Tokenizer::TYPE_SYMBOL) || At(Tokenizer::TYPE_END)) {
      return false;
    }
    // Adjacent strings are one value.
    const bool is_string = At(Tokenizer::TYPE_STRING);
    do {
      Take();
    } while (is_string && At(Tokenizer::TYPE_STRING));
    return true;
  }

  bool TakeUntilClosed() {
    for (int depth = 1; depth > 0;) {
      if (At(Tokenizer::TYPE_END)) {
        return false;
      }
      if (TakeOneOf("{<[")) {
        ++depth;
      } else if (TakeOneOf("}>]")) {
        --depth;
      } else {
        Take();
      }
    }
    return true;
  }

  bool At(Tokenizer::TokenType type) { return tokens_.current().type == type; }

  void Take() {
    kept_.push_back(tokens_.current());
    tokens_.Next();
  }

  bool AtOneOf(const char* symbols) {
    return At(Tokenizer::TYPE_SYMBOL) &&
           tokens_.current().text.find_first_of(symbols) != std::string::npos;
  }

  bool TakeOneOf(const char* symbols) {
    if (!AtOneOf(symbols)) {
      return false;
    }
    Take();
    return true;
  }

  std::string Layout() const {
    std::string text;
    int line = 0;
    int column = 0;
    for (const Tokenizer::Token& token : kept_) {
      for (; line < token.line; ++line) {
        text += '\n';
        column = 0;
      }
      for (; column < token.column; ++column) {
        text += ' ';
      }
      text += token.text;
      column = token.end_column;
    }
    return text;
  }

  google::protobuf::io::ArrayInputStream input_;
  Tokenizer tokens_;
  std::vector<Tokenizer::Token> kept_;
  std::vector<UnknownSetting> doubtful_;
};

}  // namespace

KnownSettings KeepKnownSettings(const std::string& text,
                                google::protobuf::io::ErrorCollector* errors) {
  return Sieve(text, errors).Sift();
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
