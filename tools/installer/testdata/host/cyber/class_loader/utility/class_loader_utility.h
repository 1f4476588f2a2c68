#pragma once

#include <string>

namespace apollo {
namespace cyber {

bool LoadLibrary(const std::string& path);

}  // namespace cyber
}  // namespace apollo
