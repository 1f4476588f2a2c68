// A second traced process, which ticks until its standard input is closed. A
// trace shows that a process died only if some other process outlived it.

#include <iostream>
#include <limits>

#include "cyber/timer/timer.h"

int main() {
  apollo::cyber::TimerOption option(
      20, [] {}, /*once=*/false);
  option.name = "watchdog";
  apollo::cyber::Timer timer(option);
  timer.Start();
  std::cout << "Watching." << std::endl;
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
}
