#pragma once

namespace apollo {
namespace cyber {

bool Init(const char* program);

}  // namespace cyber
}  // namespace apollo
