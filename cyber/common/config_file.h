#ifndef CYBER_COMMON_CONFIG_FILE_H_
#define CYBER_COMMON_CONFIG_FILE_H_

#include <string>

#include "cyber/proto/cyber_conf.pb.h"

namespace apollo {
namespace cyber {
namespace common {

// Returns $CYBER_PATH/conf/cyber.pb.conf. If the variable is unset or empty,
// /apollo/cyber takes its place.
std::string ConfigPath();

// Reads protobuf text of at most 1 MiB. A file that does not exist is an empty
// config. On any other failure, leaves `config` empty, sets `problem` to
// "path:line:column: cause" or "path: cause", and returns false.
//
// Forks add settings of their own, so an unknown one is a failure only inside
// `perf_conf`. Others are passed over. As they may be typos, `problem` then
// names them, but for those in `transport_conf`, where nothing has an effect.
// Otherwise `problem` is empty.
bool ReadConfigFile(const std::string& path, proto::CyberConfig* config,
                    std::string* problem);

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_COMMON_CONFIG_FILE_H_
