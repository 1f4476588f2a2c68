#ifndef CYBER_BENCHMARKS_RECORDER_SECTIONS_H_
#define CYBER_BENCHMARKS_RECORDER_SECTIONS_H_

namespace apollo {
namespace cyber {
namespace benchmarks {

// This must run before the process has recorded anything.
void ProcessStart();

// These measure what a call costs its caller.
void OneEvent();
void Fastest();
void SwitchedOff();
void Tail();

// These measure the recorder as a whole under load.
void Sustained();
void CarLoad();
void RecorderGrowth();

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_RECORDER_SECTIONS_H_
