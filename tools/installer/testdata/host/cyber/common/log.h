#pragma once

#include "glog/logging.h"

#define ADEBUG VLOG(4)
#define AINFO LOG(INFO)
#define AWARN LOG(WARNING)
#define AERROR LOG(ERROR)
#define AFATAL LOG(FATAL)
#define ACHECK(condition) CHECK(condition)
#define AINFO_IF(condition) LOG_IF(INFO, condition)
#define AWARN_IF(condition) LOG_IF(WARNING, condition)
#define AERROR_IF(condition) LOG_IF(ERROR, condition)
#define AINFO_EVERY(n) LOG_EVERY_N(INFO, n)
#define AWARN_EVERY(n) LOG_EVERY_N(WARNING, n)
#define AERROR_EVERY(n) LOG_EVERY_N(ERROR, n)
