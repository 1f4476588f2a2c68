#include "cyber/tools/cyber_perf/render/json_report.h"

#include "glog/logging.h"
#include "google/protobuf/util/json_util.h"

namespace apollo::cyber::perf {

std::string ToJson(const google::protobuf::Message& message,
                   JsonLayout layout) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = layout == JsonLayout::kIndented;
  options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = options.add_whitespace;
#else
  options.always_print_primitive_fields = options.add_whitespace;
#endif
  std::string json;
  const auto status =
      google::protobuf::util::MessageToJsonString(message, &json, options);
  CHECK(status.ok()) << status.ToString();
  return json;
}

}  // namespace apollo::cyber::perf
