#pragma once

#include <string>
#include <type_traits>

namespace apollo {
namespace cyber {
namespace common {

inline std::size_t Hash(const std::string& text) {
  return std::hash<std::string>()(text);
}

template <typename Enum>
auto ToInt(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
