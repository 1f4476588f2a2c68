# find_package(cyber_perf) defines the library cyber_perf::cyber_perf.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
find_dependency(Threads)
pkg_check_modules(CYBER_PERF_USES QUIET IMPORTED_TARGET protobuf libglog gflags)
if(NOT CYBER_PERF_USES_FOUND)
  set(cyber_perf_FOUND FALSE)
  set(cyber_perf_NOT_FOUND_MESSAGE
      "pkg-config must find protobuf, libglog and gflags")
  return()
endif()

if(NOT TARGET cyber_perf::cyber_perf)
  # Links are resolved first, because /lib may be a link to /usr/lib.
  get_filename_component(_cyber_perf "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_cyber_perf "${_cyber_perf}/../../.." ABSOLUTE)
  add_library(cyber_perf::cyber_perf SHARED IMPORTED)
  set_target_properties(cyber_perf::cyber_perf PROPERTIES
    IMPORTED_LOCATION "${_cyber_perf}/lib/libcyber_perf.so.0"
    IMPORTED_SONAME libcyber_perf.so.0
    # glog 0.7 needs this, and earlier versions ignore it.
    INTERFACE_COMPILE_DEFINITIONS GLOG_USE_GLOG_EXPORT
    INTERFACE_COMPILE_FEATURES cxx_std_14
    INTERFACE_INCLUDE_DIRECTORIES "${_cyber_perf}/include/cyber_perf"
    INTERFACE_LINK_LIBRARIES "PkgConfig::CYBER_PERF_USES;Threads::Threads")
  unset(_cyber_perf)
endif()
