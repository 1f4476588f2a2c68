#include "cyber/examples/pipeline/service.h"

#include <utility>

namespace apollo {
namespace cyber {
namespace examples {

Service::Service(const std::string& name, const std::string& node,
                 std::function<Points(const Points&)> handler)
    : responses_(name + "__SRV__RESPONSE"),
      requests_(name + "__SRV__REQUEST",
                {{node, [this, handle = std::move(handler)](const Points& in) {
                    responses_.Write(handle(in));
                  }}}) {}

Points Service::Call(const Points& request) {
  responses_.WaitFor(requests_.Write(request));
  return *responses_.Latest();
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
