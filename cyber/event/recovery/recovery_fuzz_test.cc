// Lets libFuzzer damage a crashed process's pool, and checks its recovery.

#include <cstdint>
#include <cstdlib>

#include "cyber/event/testing/flow_crash.h"
#include "cyber/event/testing/stored_crash.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  apollo::cyber::event::ExpectHarmlessRecovery({data, data + size});
  apollo::cyber::event::ExpectHarmlessFlowRecovery({data, data + size});
  if (testing::Test::HasFailure()) {
    std::abort();
  }
  return 0;
}
