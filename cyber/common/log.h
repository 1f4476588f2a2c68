#ifndef CYBER_COMMON_LOG_H_
#define CYBER_COMMON_LOG_H_

// These stream macros log through glog. Every message starts with "[program
// name]".
//
//   AWARN << "late by " << lateness;

#include "glog/logging.h"

#include "cyber/binary.h"

#define CYBER_LOG_PREFIX '[' << ::apollo::cyber::binary::GetName() << ']'

#define ADEBUG VLOG(4) << CYBER_LOG_PREFIX
#define AINFO LOG(INFO) << CYBER_LOG_PREFIX
#define AWARN LOG(WARNING) << CYBER_LOG_PREFIX
#define AERROR LOG(ERROR) << CYBER_LOG_PREFIX
#define AFATAL LOG(FATAL) << CYBER_LOG_PREFIX
#define ACHECK(condition) CHECK(condition) << CYBER_LOG_PREFIX

#define AINFO_IF(condition) LOG_IF(INFO, condition) << CYBER_LOG_PREFIX
#define AWARN_IF(condition) LOG_IF(WARNING, condition) << CYBER_LOG_PREFIX
#define AERROR_IF(condition) LOG_IF(ERROR, condition) << CYBER_LOG_PREFIX

#define AINFO_EVERY(n) LOG_EVERY_N(INFO, n) << CYBER_LOG_PREFIX
#define AWARN_EVERY(n) LOG_EVERY_N(WARNING, n) << CYBER_LOG_PREFIX
#define AERROR_EVERY(n) LOG_EVERY_N(ERROR, n) << CYBER_LOG_PREFIX

#endif  // CYBER_COMMON_LOG_H_
