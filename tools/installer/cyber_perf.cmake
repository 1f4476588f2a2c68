# Brings a build directory that predates an installation up to date.

# Configure again after each one, so that the globs see the new sources.
set(CYBER_PERF_PROTO "${CMAKE_CURRENT_SOURCE_DIR}/cyber/proto/perf_conf")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${CYBER_PERF_PROTO}.proto"
  "${CMAKE_CURRENT_SOURCE_DIR}/.cyber_perf/ledger.json"
)

# With CYBER_MSGS_CACHE, the fork runs protoc at the first configure alone.
if(DEFINED CYBER_MSGS_CACHE AND
   "${CYBER_PERF_PROTO}.proto" IS_NEWER_THAN "${CYBER_PERF_PROTO}.pb.h")
  execute_process(
    COMMAND "${PROTOBUF_PROTOC_EXECUTABLE}"
      "-I${CMAKE_CURRENT_SOURCE_DIR}"
      "--cpp_out=${CMAKE_CURRENT_SOURCE_DIR}"
      "--python_out=${CMAKE_CURRENT_SOURCE_DIR}"
      "${CYBER_PERF_PROTO}.proto"
    RESULT_VARIABLE CYBER_PERF_PROTOC_RESULT
  )
  if(NOT CYBER_PERF_PROTOC_RESULT EQUAL 0)
    message(FATAL_ERROR "protoc failed on ${CYBER_PERF_PROTO}.proto")
  endif()
endif()
