find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

# Small programs whose behaviour is known, one source file each, built into tests/bin/.
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.cpp)
add_custom_target(workloads)
foreach(source IN LISTS workloads)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
  add_dependencies(workloads ${name})
endforeach()

# Tests are compiled without optimisation: they build several times faster, and the code under test is
# optimised all the same. A fuzz target's own speed counts.
if(NOT KREEL_SANITIZE MATCHES fuzzer)
  add_compile_options(-O0)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(kreel_test_support STATIC ${support})
target_include_directories(kreel_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kreel_test_support PUBLIC kreel_format GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(kreel_test_support PUBLIC KREEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     KREEL_BUILD_DIR="${PROJECT_BINARY_DIR}")
set(test_headers <filesystem> <random> <gmock/gmock.h> <nlohmann/json.hpp>)
kreel_precompile_headers(kreel_test_support ${test_headers})
kreel_compile_in_batches(kreel_test_support ${support})

function(kreel_add_test_program name)
  add_executable(${name} ${ARGN})
  kreel_compile_in_batches(${name} ${ARGN})
  # Qt needs other compiler flags.
  if(KREEL_QUICK_BUILD AND NOT name STREQUAL gui_test)
    target_precompile_headers(${name} REUSE_FROM kreel_test_support)
  endif()
  target_link_libraries(${name} PRIVATE kreel_test_support GTest::gmock_main)
endfunction()

# The tests of recording run a second time, on the static recorder, which has the direct back end.
set(through_perf_events end_to_end/bpf end_to_end/doctor end_to_end/filters end_to_end/hardware end_to_end/record)
if(KREEL_LIBPERF AND TARGET kreel-record-static)
  set(direct_folder ${CMAKE_CURRENT_BINARY_DIR}/direct)
  file(MAKE_DIRECTORY ${direct_folder})
  add_custom_target(direct_programs
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_FILE:kreel> ${direct_folder}/kreel
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_FILE:kreel-record-static> ${direct_folder}/kreel-record)
endif()

add_custom_target(parser_tests DEPENDS kreel fuzzers)  # what ./dev parsers builds

# Each folder LAYER/NAME is one program, LAYER_NAME_test, linked with that layer. Those in end_to_end/ run
# the real programs on this kernel; they take turns, as one's machine-wide events would disturb another's.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} format/* recorder/* analyzer/* end_to_end/*)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /programs/)  # a test compiles those itself
  if(NOT sources)
    continue()
  endif()
  string(REPLACE "/" "_" name ${folder}_test)
  cmake_path(GET folder PARENT_PATH layer)
  kreel_add_test_program(${name} ${sources})
  set(label ${layer})
  if(layer STREQUAL format OR folder MATCHES "^analyzer/(files|query|replay)$")
    set(label ${layer}-parsers)
    add_dependencies(parser_tests ${name})
  endif()
  set(properties LABELS ${label})
  if(layer STREQUAL end_to_end)
    add_dependencies(${name} programs workloads)
    list(APPEND properties RESOURCE_LOCK kernel)
  else()
    target_link_libraries(${name} PRIVATE kreel_${layer})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
  if(folder IN_LIST through_perf_events AND TARGET direct_programs)
    add_dependencies(${name} direct_programs)
    gtest_discover_tests(${name} TEST_PREFIX direct. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS direct RESOURCE_LOCK kernel ENVIRONMENT KREEL_PROGRAMS=${direct_folder})
  endif()
endforeach()

add_subdirectory(conformance)
add_subdirectory(manual)
add_subdirectory(fuzz)
add_subdirectory(library)
add_subdirectory(races)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/guest/CMakeLists.txt)
  add_subdirectory(guest)
endif()
add_subdirectory(bench)
if(TARGET kreel_python)
  add_subdirectory(fleet)
  add_subdirectory(python)
endif()
if(NOT KREEL_SANITIZE)
  add_subdirectory(package)
  add_subdirectory(promises)
endif()
if(TARGET kreel_gui)
  add_subdirectory(gui)
endif()
