#pragma once

#include "cyber/timer/timer.h"
