#include "cyber/common/known_settings.h"

#include <utility>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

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
    while (At(Tokenizer::TYPE_IDENTIFIER)) {
      const size_t begin = kept_.size();
      const Tokenizer::Token name = tokens_.current();
      Take();
      const bool is_known = TakeSetting(section, name.text, has_effect);
      TakeOneOf(",;");
      if (!is_known) {
        kept_.resize(begin);
        if (has_effect) {
          doubtful_.push_back({name.text, name.line});
        }
      }
    }
  }

  // Takes what follows a setting's name. Returns false if the setting is well
  // formed but unknown.
  bool TakeSetting(const Descriptor& section, const std::string& name,
                   bool has_effect) {
    const FieldDescriptor* const field = section.FindFieldByName(name);
    const bool has_colon = TakeOneOf(":");
    // This is kept whole, and in any section, so that a typo in it or a
    // misplaced brace before it is an error.
    if (name == "perf_conf") {
      TakeValue(has_colon);
      return true;
    }
    if (field != nullptr && field->message_type() != nullptr) {
      SiftSections(*field->message_type(),
                   has_effect && name != "transport_conf");
      return true;
    }
    const bool is_unknown =
        field == nullptr || (!has_effect && AtUnknownValueOf(*field));
    const bool is_well_formed = TakeValue(has_colon);
    return !(is_unknown && is_well_formed);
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

  bool AtUnknownValueOf(const FieldDescriptor& field) {
    return field.enum_type() != nullptr && At(Tokenizer::TYPE_IDENTIFIER) &&
           field.enum_type()->FindValueByName(tokens_.current().text) ==
               nullptr;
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

  bool TakeOneOf(const char* symbols) {
    if (!At(Tokenizer::TYPE_SYMBOL) ||
        tokens_.current().text.find_first_of(symbols) == std::string::npos) {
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
