# Gives every thread of the recorder and the analyzer work to do. Only ThreadSanitizer makes these worth running.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kreel_add_test_program(races_test ${sources})
target_link_libraries(races_test PRIVATE kreel_analyzer)
add_dependencies(races_test programs known_calls ping_pong planted_waits)
if(KREEL_SANITIZE STREQUAL thread)
  gtest_discover_tests(races_test TEST_PREFIX races. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS races RUN_SERIAL ON ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
else()
  set_target_properties(races_test PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
