kreel_add_test_program(library_test library_test.cpp outside_test.cpp ../guest/scenario.cpp)
target_link_libraries(library_test PRIVATE kreel_library)
add_dependencies(library_test programs)
gtest_discover_tests(library_test TEST_PREFIX library. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS library ENVIRONMENT KREEL_GUEST_RESULTS=${PROJECT_SOURCE_DIR}/testdata/6.12)

# The tests build it outside the tree. Here it only gets a place among the compile commands, for lint.
add_executable(longest_sleeps EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/longest_sleeps/longest_sleeps.cpp)
target_link_libraries(longest_sleeps PRIVATE kreel_library)
