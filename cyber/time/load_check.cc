#include "cyber/time/load_check.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string>

#include "cyber/time/loaded_object.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

constexpr char kStampPrefix[] = "cyber_perf ";

// The names below are mangled, and are those that follow this namespace.
constexpr char kNamespace[] = "6apollo5cyber";

// The headers of these classes leave a stamp, so an object that uses one of
// them and has no stamp is stale.
constexpr const char* kStampedClasses[] = {
    "4Time",
    "8Duration",
    "4Rate",
    "5Clock",
    "5Timer",
    "11TimerOption",
    "9TimerTask",
    "11TimerBucket",
    "11TimingWheel",
    "4base12BoundedQueue",
    "4base12WaitStrategy",
    "4base17BlockWaitStrategy",
    "4base17SleepWaitStrategy",
    "4base17YieldWaitStrategy",
    "4base20BusySpinWaitStrategy",
    "4base24TimeoutBlockWaitStrategy",
    "5event9EventBase",
    "5event10SchedEvent",
    "5event14TransportEvent",
    "5event14PerfEventCache",
};

// The same goes for these, which are all the free functions of those headers.
constexpr const char* kStampedFunctions[] = {
    "lsERSoRKNS0_4TimeE",
    "lsERSoRKNS0_8DurationE",
};

// Only stock headers lead to these names, since ours give the functions a
// CYBER_PERF_ABI_TAG. They reveal a stale static library within an object that
// has the right stamp.
constexpr const char* kStockMembers[] = {
    "4Time3NowE",    "4Time8MonoTimeE",
    "4TimeplE",      "4TimemiE",
    "8DurationplE",  "8DurationmiE",
    "8DurationngE",  "8DurationmlE",
    "5Clock3NowE",   "4Rate5SleepE",
    "5Timer5StartE", "5event14PerfEventCache8InstanceEbE8instance",
};

// The stock Instance() is inline and calls this. Ours leaves it to the library.
constexpr char kCacheConstructor[] = "5event14PerfEventCacheC";

bool StartsWith(const char* text, const char* prefix) {
  return std::strncmp(text, prefix, std::strlen(prefix)) == 0;
}

// Returns whether `symbol` is a member, a static local or the vtable of `name`.
// A mere parameter of that type does not count, since it needs no header.
bool BelongsTo(const char* symbol, const char* name) {
  const char* const scope = symbol + std::strspn(symbol, "_ZNKGTVIS");
  return StartsWith(scope, kNamespace) &&
         StartsWith(scope + std::strlen(kNamespace), name);
}

template <typename Names>
bool BelongsToAny(const char* symbol, const Names& names) {
  return std::any_of(std::begin(names), std::end(names),
                     [=](const char* name) { return BelongsTo(symbol, name); });
}

bool IsExported(const char* symbol) {
  const auto exports = [](dl_phdr_info* info, size_t /*size*/, void* name) {
    return static_cast<int>(
        LoadedObject(*info).Exports(*static_cast<const char**>(name)));
  };
  return dl_iterate_phdr(exports, static_cast<void*>(&symbol)) != 0;
}

// Returns a symbol that only code with a stamp may have, or null.
const char* SymbolThatNeedsStamp(const LoadedObject& object,
                                 const Installation& installation) {
  return object.FindSymbol(kNamespace, [&](const char* symbol) {
    return BelongsToAny(symbol, kStampedClasses) ||
           BelongsToAny(symbol, kStampedFunctions) ||
           BelongsToAny(symbol, installation.host_classes);
  });
}

// Returns a symbol that our headers cannot have led to, or null.
const char* StockSymbol(const LoadedObject& object) {
  const char* const member = object.FindSymbol(
      kNamespace,
      [](const char* symbol) { return BelongsToAny(symbol, kStockMembers); });
  if (member != nullptr) {
    return member;
  }
  // Much that the stock library exports is inline here. A call to it would end
  // the process, perhaps hours from now.
  return object.FindImport([](const char* symbol) {
    return BelongsTo(symbol, kCacheConstructor) ||
           (BelongsToAny(symbol, kStampedClasses) && !IsExported(symbol));
  });
}

// Returns the stamp or the symbol that shows `object` to be stale, or null.
const char* SignOfStaleness(const LoadedObject& object,
                            const Installation& installation) {
  bool is_stamped = false;
  const auto is_other_stamp = [&](const char* stamp) {
    is_stamped = true;
    return !StartsWith(stamp, installation.stamp);
  };
  const char* other_stamp = object.FindNote(kStampPrefix, is_other_stamp);
  if (!is_stamped) {
    const char* const symbol = SymbolThatNeedsStamp(object, installation);
    if (symbol == nullptr) {
      return nullptr;
    }
    other_stamp = object.FindMovedNote(kStampPrefix, is_other_stamp);
    if (!is_stamped) {
      return symbol;
    }
  }
  return other_stamp != nullptr ? other_stamp : StockSymbol(object);
}

// The loader adds objects at the end of its list. So the first `checked_count`
// need no second look, for as long as its count of unloads stays the same. Its
// lock orders all use of these two.
std::atomic<uint64_t> checked_count{0};
std::atomic<uint64_t> checked_at_unloads{0};

struct Pass {
  const Installation& installation;
  uint64_t position;
  bool has_found_stale;
};

int Visit(dl_phdr_info* info, size_t /*size*/, void* data) {
  Pass& pass = *static_cast<Pass*>(data);
  if (checked_at_unloads.exchange(info->dlpi_subs) != info->dlpi_subs) {
    checked_count = 0;
  }
  if (++pass.position <= checked_count) {
    return 0;
  }
  const LoadedObject object(*info);
  if (const char* const sign = SignOfStaleness(object, pass.installation)) {
    pass.has_found_stale = true;
    ReportToStderr(kTimePrefix,
                   std::string("refusing to load ") + object.Path() +
                       ": it was compiled against other Cyber RT headers than "
                       "this fork has now (it has \"" +
                       sign +
                       "\"). Rebuild it, with any static library in it, "
                       "against this fork.");
  }
  if (!pass.has_found_stale) {
    checked_count = pass.position;
  }
  return 0;
}

}  // namespace

void RefuseStaleObjects(const Installation& installation) {
  Pass pass{installation, 0, false};
  dl_iterate_phdr(Visit, &pass);
  if (pass.has_found_stale) {
    _exit(127);
  }
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#ifdef CYBER_PERF_STAMP

// This covers what is loaded together with this library.
__attribute__((constructor(101))) static void CheckLoadedObjects() {
  apollo::cyber::time_internal::RefuseStaleObjects(
      {CYBER_PERF_STAMP, {CYBER_PERF_HOST_CLASSES}});
}

// This covers any later dlopen(). Before an object's constructors, its _init()
// calls this hook of gprof, if there is one. It is weak, so that a program that
// is linked with -pg keeps its own.
extern "C" __attribute__((weak, visibility("default"))) void __gmon_start__() {
  CheckLoadedObjects();
}

#endif  // CYBER_PERF_STAMP
