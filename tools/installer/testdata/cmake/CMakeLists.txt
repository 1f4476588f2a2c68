cmake_minimum_required(VERSION 3.5)
project(stand_in CXX)

set(CMAKE_CXX_STANDARD 14)
find_package(Protobuf REQUIRED)
include_directories(.)

set(CYBER_MSGS_CACHE ON CACHE BOOL "Run protoc at the next configure.")
if(CYBER_MSGS_CACHE)
  file(GLOB protos cyber/proto/*.proto)
  execute_process(COMMAND ${PROTOBUF_PROTOC_EXECUTABLE}
    -I${CMAKE_SOURCE_DIR} --cpp_out=${CMAKE_SOURCE_DIR} ${protos})
  set(CYBER_MSGS_CACHE OFF CACHE BOOL "" FORCE)
endif()

file(GLOB sources
  cyber/*.cc cyber/class_loader/utility/*.cc
  cyber/common/*.cc cyber/croutine/*.cc cyber/event/*.cc cyber/proto/*.cc
  cyber/scheduler/*/*.cc cyber/task/*.cc cyber/time/*.cc cyber/timer/*.cc
  cyber/transport/*.cc)
list(FILTER sources EXCLUDE REGEX "test[.]cc$")
add_library(cyber SHARED ${sources})
target_link_libraries(cyber glog gflags protobuf pthread dl)

foreach(program drive flow mainboard)
  add_executable(${program} cyber/examples/${program}.cc)
  target_link_libraries(${program} cyber)
endforeach()
