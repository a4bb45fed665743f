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
# optimised all the same.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(kreel_test_support STATIC ${support})
target_include_directories(kreel_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kreel_test_support PUBLIC kreel_format GTest::gmock nlohmann_json::nlohmann_json)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "KREEL_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";KREEL_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

function(kreel_add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kreel_test_support GTest::gmock_main)
endfunction()

# Each folder LAYER/NAME is one program, LAYER_NAME_test, linked with that layer. Those in end_to_end/ run
# the real programs on this kernel; they take turns, as one's machine-wide events would disturb another's.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} format/* recorder/* analyzer/* end_to_end/*)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  string(REPLACE "/" "_" name ${folder}_test)
  cmake_path(GET folder PARENT_PATH layer)
  kreel_add_test_program(${name} ${sources})
  set(properties LABELS ${layer})
  if(layer STREQUAL end_to_end)
    add_dependencies(${name} programs workloads)
    list(APPEND properties RESOURCE_LOCK kernel)
  else()
    target_link_libraries(${name} PRIVATE kreel_${layer})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endforeach()

add_subdirectory(conformance)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/guest/CMakeLists.txt)
  add_subdirectory(guest)
endif()
add_subdirectory(bench)
add_subdirectory(package)
if(TARGET kreel_gui)
  add_subdirectory(gui)
endif()
