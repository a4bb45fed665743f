cmake_minimum_required(VERSION 3.25)
project(kreel VERSION 1.0.0 LANGUAGES C CXX)

option(KREEL_RECORDER "Build kreel-record" ON)
option(KREEL_BPF "Give kreel-record --bpf and --bpf-filter, with libbpf" ON)
option(KREEL_ANALYZER "Build libkreel and the kreel command" ON)
option(KREEL_TESTS "Build the tests (they need both programs)" ON)
option(KREEL_GUI "Build kreel-gui, where Qt 6 is found (it needs the analyzer)" ON)
set(KREEL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(.cmake/toolchain.cmake)
include(.cmake/layers.cmake)
include(.cmake/package_files.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)

add_custom_target(programs)   # what a user runs
add_custom_target(viewer)     # kreel-gui if it is built; apart, so that nothing else waits for Qt
add_custom_target(generated)  # what must exist before a source file can be parsed

add_subdirectory(schemas)
add_subdirectory(format)
if(KREEL_RECORDER)
  add_subdirectory(recorder)
endif()
if(KREEL_ANALYZER)
  add_subdirectory(analyzer)
endif()
if(KREEL_GUI AND KREEL_ANALYZER)
  find_package(Qt6 6.4 QUIET COMPONENTS Widgets)
  if(Qt6_FOUND)
    add_subdirectory(gui)
  else()
    message(STATUS "Qt 6 Widgets was not found, so kreel-gui is left out")
  endif()
endif()
include(.cmake/package.cmake)
if(KREEL_TESTS AND KREEL_RECORDER AND KREEL_ANALYZER)
  enable_testing()
  add_subdirectory(tests)
endif()
