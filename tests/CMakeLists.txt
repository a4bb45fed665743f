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

if(KREEL_LIBPERF AND TARGET kreel-record-static)
  set(direct_folder ${CMAKE_CURRENT_BINARY_DIR}/direct)
  file(MAKE_DIRECTORY ${direct_folder})
  add_custom_target(direct_programs
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_FILE:kreel> ${direct_folder}/kreel
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_FILE:kreel-record-static> ${direct_folder}/kreel-record)
endif()

file(GLOB_RECURSE unclaimed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     format/*.cpp recorder/*.cpp analyzer/*.cpp end_to_end/*.cpp)
list(FILTER unclaimed EXCLUDE REGEX /programs/)  # a test compiles those itself

# Makes a program of the sources in FOLDERS, a pattern, that no earlier call took. It is linked with LAYER. Without
# one, it runs the real programs. The other arguments are the properties of its tests.
function(add_suite name)
  cmake_parse_arguments(ARG "" "FOLDERS;LAYER" "" ${ARGN})
  set(sources ${unclaimed})
  list(FILTER sources INCLUDE REGEX "^(${ARG_FOLDERS})/")
  list(REMOVE_ITEM unclaimed ${sources})
  set(unclaimed ${unclaimed} PARENT_SCOPE)
  kreel_add_test_program(${name} ${sources})
  if(ARG_LAYER)
    target_link_libraries(${name} PRIVATE kreel_${ARG_LAYER})
  else()
    add_dependencies(${name} programs workloads)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${ARG_UNPARSED_ARGUMENTS})
endfunction()

add_suite(format_test FOLDERS format LAYER format LABELS format-parsers)
add_suite(recorder_test FOLDERS recorder LAYER recorder LABELS recorder)
add_suite(reading_test FOLDERS "analyzer/(files|query|replay)" LAYER analyzer LABELS analyzer-parsers)
add_suite(analyzer_test FOLDERS analyzer LAYER analyzer LABELS analyzer)
add_custom_target(parser_tests DEPENDS kreel fuzzers format_test reading_test)  # what ./dev parsers builds

# A test that records runs alone. It may see the events of the whole machine, and another test can make enough of them
# to overflow its ring buffers. CTest starts the highest COST first. recording_test has a lower one, because it needs
# the quietest machine, and CI lints meanwhile.
add_suite(any_file_test FOLDERS end_to_end/any_file LABELS end_to_end)
add_suite(recording_test FOLDERS "end_to_end/(bpf|doctor|filters|hardware|record)"
          LABELS end_to_end RUN_SERIAL ON COST 1000)
add_suite(end_to_end_test FOLDERS end_to_end LABELS end_to_end RUN_SERIAL ON COST 2000)
# The tests of recording run a second time, on the static recorder, which has the direct back end.
if(TARGET direct_programs)
  add_dependencies(recording_test direct_programs)
  gtest_discover_tests(recording_test TEST_PREFIX direct. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS direct RUN_SERIAL ON COST 1000 ENVIRONMENT KREEL_PROGRAMS=${direct_folder})
endif()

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
