#include "cyber/tools/cyber_perf/cli/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <utility>

#include "gflags/gflags.h"
#include "google/protobuf/util/time_util.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/render/suggest.h"

DEFINE_string(format, "",
              "FORMAT: Without it, the extension of --out decides.");
DEFINE_string(out, "", "FILE: Write here; - is standard output.");
DEFINE_string(budget, "", "FILE: The limits to hold the run to.");
DEFINE_string(chain, "",
              "A,B,C: Time a message on channel A to the one on C that it led "
              "to. May be repeated.");
DEFINE_string(from, "",
              "TIME: Leave out what is earlier. TIME counts from the start of "
              "the trace (1.5s, 2min), or is a date (2031-05-04T12:00:00Z) or "
              "a stamp in nanoseconds.");
DEFINE_string(to, "", "TIME: Leave out what is later.");
DEFINE_string(name, "",
              "GLOB: Only the channels and tasks that match, such as "
              "'*lidar*'. May be repeated.");
DEFINE_string(horizon, "5s",
              "DURATION: How far apart a send and its receipt may lie. "
              "Default 5s.");
DEFINE_bool(verbose, false, ": Leave no row out.");
DEFINE_double(threshold, 10,
              "PERCENT: The smallest change that matters. Default 10.");
DEFINE_string(interval, "1s", "DURATION: Time between snapshots. Default 1s.");
DEFINE_int32(count, 0, "N: Stop after N snapshots.");

namespace apollo::cyber::perf {

namespace {

bool Contains(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// gflags holds the flags and converts their values, but its own parser would
// exit with the status of a broken budget, keep only the last --chain, and take
// every flag for every command.
class Parser {
 public:
  Parser(Invocation* invocation, std::string* error)
      : invocation_(*invocation), error_(*error) {}

  bool Parse(const std::vector<std::string>& arguments) {
    Split(arguments);
    if (invocation_.version) {
      return true;
    }
    if (!words_.empty() && words_.front() == "help") {
      invocation_.help = true;
      words_.erase(words_.begin());
    }
    if (invocation_.help) {
      return words_.empty() || FindCommand();
    }
    return FindCommand() && SetFlags() && TakePaths() && ChooseFormat() &&
           ReadRange() && ReadOtherFlags();
  }

 private:
  struct Flag {
    std::string name;
    std::string value;
  };

  bool Fail(std::string message) {
    error_ = std::move(message);
    return false;
  }

  void Split(const std::vector<std::string>& arguments) {
    for (auto next = arguments.begin(); next != arguments.end();) {
      const std::string& argument = *next++;
      if (argument == "--") {
        words_.insert(words_.end(), next, arguments.end());
        return;
      }
      if (argument.size() < 2 || argument[0] != '-') {
        words_.push_back(argument);
        continue;
      }
      const size_t dashes = argument[1] == '-' ? 2 : 1;
      const size_t equals = argument.find('=');
      Flag flag{argument.substr(0, equals).substr(dashes), ""};
      if (flag.name == "help" || flag.name == "h") {
        invocation_.help = true;
      } else if (flag.name == "version") {
        invocation_.version = true;
      } else if (equals != std::string::npos) {
        flag.value = argument.substr(equals + 1);
      } else if (flag.name == "verbose") {
        flag.value = "true";
      } else if (IsFlag(flag.name) && next != arguments.end() &&
                 next->rfind("--", 0) != 0) {
        flag.value = *next++;
      }
      flags_.push_back(flag);
    }
  }

  static bool IsFlag(const std::string& name) {
    return std::any_of(
        Commands().begin(), Commands().end(),
        [&](const Command& command) { return Contains(command.flags, name); });
  }

  bool FindCommand() {
    if (words_.empty()) {
      return Fail(
          flags_.empty() || IsFlag(flags_[0].name)
              ? "a command is missing."
              : "unknown flag --" + flags_[0].name + "." +
                    DidYouMean("--" + flags_[0].name, {"--help", "--version"}));
    }
    const std::string& word = words_.front();
    std::vector<std::string> names = {"help", "--version"};
    for (const Command& command : Commands()) {
      if (command.name == word) {
        invocation_.command = &command;
        return true;
      }
      names.push_back(command.name);
    }
    return Fail("unknown command '" + word + "'." +
                (access(word.c_str(), F_OK) == 0
                     ? " To read it: cyber_perf report " + ShellWord(word)
                     : DidYouMean(word, names)));
  }

  bool SetFlags() {
    const Command& command = *invocation_.command;
    for (const auto& [name, value] : flags_) {
      if (!Contains(command.flags, name)) {
        std::vector<std::string> known = {"--help"};
        for (const std::string& flag : command.flags) {
          known.push_back("--" + flag);
        }
        return Fail(command.name + " has no flag --" + name + "." +
                    DidYouMean("--" + name, known));
      }
      if (value.empty()) {
        return Fail("--" + name + " needs a value.");
      }
      if (gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty()) {
        return Fail("--" + name + " cannot be '" + value + "'.");
      }
      given_[name].push_back(value);
      if (given_[name].size() > 1 && name != "chain" && name != "name") {
        return Fail("--" + name + " is given twice.");
      }
    }
    for (const std::string& name : command.required_flags) {
      if (given_.count(name) == 0) {
        return Fail(command.name + " needs --" + name + "=FILE.");
      }
    }
    return true;
  }

  bool TakePaths() {
    const Command& command = *invocation_.command;
    invocation_.paths.assign(words_.begin() + 1, words_.end());
    const size_t count = invocation_.paths.size();
    if (command.paths == 0 ? count > 0 : count == command.paths) {
      return true;
    }
    return Fail(command.name + " takes " +
                (command.paths == 0 ? "a trace, or a directory of traces"
                                    : Counted(command.paths, "path") +
                                          ", not " + std::to_string(count)) +
                ".\nUsage: cyber_perf " + command.name + " " +
                command.synopsis);
  }

  bool ChooseFormat() {
    const std::vector<std::string>& formats = invocation_.command->formats;
    std::string& format = invocation_.format = FLAGS_format;
    if (format.empty()) {
      const std::string extension =
          std::filesystem::path(FLAGS_out).extension();
      for (const std::string& each : formats) {
        if (format.empty() || extension == "." + each) {
          format = each;
        }
      }
      return true;
    }
    if (Contains(formats, format)) {
      return true;
    }
    std::string message =
        invocation_.command->name + " has no format '" + format + "'; it has";
    for (const std::string& each : formats) {
      message += " " + each + (each == formats.back() ? "." : ",");
    }
    for (const Command& other : Commands()) {
      if (Contains(other.formats, format)) {
        return Fail(message + " Did you mean 'cyber_perf " + other.name + "'?");
      }
    }
    return Fail(message + DidYouMean(format, formats));
  }

  bool ReadTime(const std::string& flag, const std::string& text,
                std::optional<TimeBound>* bound) {
    using google::protobuf::util::TimeUtil;
    constexpr int64_t kEarliestStamp = 1'000'000'000'000'000'000;  // In 2001.
    if (text.empty()) {
      return true;
    }
    int64_t stamp = 0;
    const char* const end = text.data() + text.size();
    google::protobuf::Timestamp date;
    Duration offset;
    if (std::from_chars(text.data(), end, stamp).ptr == end &&
        stamp >= kEarliestStamp) {
      *bound = {stamp, false};
    } else if (TimeUtil::FromString(text, &date)) {
      *bound = {(Duration::FromSeconds(date.seconds()) + Duration(date.nanos()))
                    .ToNanosecond(),
                false};
    } else if (Duration::Parse(text, &offset) && offset >= Duration()) {
      *bound = {offset.ToNanosecond(), true};
    } else {
      return Fail("--" + flag + " cannot be '" + text +
                  "'. Give a time after the start of the trace (1.5s, 2min), a "
                  "date with its zone (2031-05-04T12:00:00Z) or a stamp in "
                  "nanoseconds (19 digits).");
    }
    return true;
  }

  bool ReadRange() {
    std::optional<TimeBound>& from = invocation_.options.from;
    std::optional<TimeBound>& to = invocation_.options.to;
    if (!ReadTime("from", FLAGS_from, &from) ||
        !ReadTime("to", FLAGS_to, &to)) {
      return false;
    }
    if (from && to && from->relative == to->relative && from->ns > to->ns) {
      return Fail("--from is later than --to.");
    }
    return true;
  }

  bool ReadDuration(const std::string& flag, const std::string& text,
                    Duration* duration) {
    std::string cause = "it must be above zero";
    return (Duration::Parse(text, duration, &cause) &&
            *duration > Duration()) ||
           Fail("--" + flag + " cannot be '" + text + "': " + cause + ".");
  }

  bool ReadOtherFlags() {
    Duration horizon;
    if (!ReadDuration("horizon", FLAGS_horizon, &horizon) ||
        !ReadDuration("interval", FLAGS_interval, &invocation_.interval)) {
      return false;
    }
    invocation_.options.horizon_ns = horizon.ToNanosecond();
    // Names are compared as reports show them.
    for (const std::string& chain : given_["chain"]) {
      if (invocation_.options.chains.emplace_back(SplitChain(Printable(chain)))
              .empty()) {
        return Fail("--chain cannot be '" + chain +
                    "'. Give two or more channels, with commas between them.");
      }
    }
    for (const std::string& name : given_["name"]) {
      invocation_.names.push_back(Printable(name));
    }
    if (!(FLAGS_threshold >= 0) || FLAGS_count < 0) {
      return Fail(std::string(FLAGS_count < 0 ? "--count" : "--threshold") +
                  " must be 0 or more.");
    }
    invocation_.out = FLAGS_out;
    invocation_.budget = FLAGS_budget;
    invocation_.verbose = FLAGS_verbose;
    invocation_.threshold = FLAGS_threshold / 100;
    invocation_.count = FLAGS_count;
    return true;
  }

  const gflags::FlagSaver saver_;
  Invocation& invocation_;
  std::string& error_;
  std::vector<std::string> words_;
  std::vector<Flag> flags_;
  std::map<std::string, std::vector<std::string>> given_;
};

}  // namespace

bool ParseInvocation(const std::vector<std::string>& arguments,
                     Invocation* invocation, std::string* error) {
  *invocation = Invocation();
  return Parser(invocation, error).Parse(arguments);
}

}  // namespace apollo::cyber::perf
