#ifndef CYBER_EXAMPLES_PIPELINE_SERVICE_H_
#define CYBER_EXAMPLES_PIPELINE_SERVICE_H_

#include <functional>
#include <string>

#include "cyber/examples/pipeline/channel.h"
#include "cyber/examples/pipeline/driving.h"

namespace apollo {
namespace cyber {
namespace examples {

// Models a service of Cyber RT with one client. A trace knows a service by the
// names of its two channels, and a response by the id that it shares with its
// request.
class Service {
 public:
  // `handler` runs on a thread of its own.
  Service(const std::string& name, const std::string& node,
          std::function<Points(const Points&)> handler);

  // Waits for the response, which becomes a cause of what the caller writes
  // next. Only one thread may call at a time.
  Points Call(const Points& request);

 private:
  Channel responses_;
  Channel requests_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_SERVICE_H_
