# What release 1.0.0 gave its users still works.
set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/conformance:${PROJECT_BINARY_DIR}/tests/conformance/tables
                KREEL=$<TARGET_FILE:kreel> KREEL_PROGRAMS=$<TARGET_FILE_DIR:kreel>
                KREEL_LIBRARY_BUILD=${PROJECT_BINARY_DIR}/analyzer/api)
foreach(name traces_test example_test pages_test)
  add_test(NAME promises.${name} COMMAND ${KREEL_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(promises.${name} PROPERTIES FIXTURES_REQUIRED python_tables LABELS promises
                       ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
set_tests_properties(promises.pages_test PROPERTIES RUN_SERIAL ON COST 2000)
