#ifndef CYBER_FAULTS_TRIALS_H_
#define CYBER_FAULTS_TRIALS_H_

#include "cyber/faults/trial_process.h"

namespace apollo {
namespace cyber {
namespace faults {

// Each trial prints its figures, and ends the program with a failure if the
// recorder loses or damages an event without accounting for it. A trial that
// cannot run prints a line that starts with "SKIPPED:".
void KillTrial(Encoding format, int kills, unsigned seed);
void DiskTrial(Encoding format, int fills, unsigned seed);
void ContainerTrial(Encoding format);
void ForkTrial(Encoding format, int forks, unsigned seed);
void SoakTrial(Encoding format, int seconds);

}  // namespace faults
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_FAULTS_TRIALS_H_
