#ifndef CYBER_EVENT_PROBES_H_
#define CYBER_EVENT_PROBES_H_

// A probe is a call that `tools/install --instrument` adds to a fork, to record
// an event or to pass on what caused some work. tools/installer/places.py says
// where each one goes. Any thread may call a probe, and it records nothing
// while tracing is off.
//
// The probes that take the fork's objects are templates because the fork
// declares those types in packages that depend on this one.

#include "cyber/event/probes/messages.h"
#include "cyber/event/probes/services.h"
#include "cyber/event/probes/tasks.h"
#include "cyber/event/probes/transport.h"

#endif  // CYBER_EVENT_PROBES_H_
