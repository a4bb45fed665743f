# Debian's own Python, as only it sees the modules that Debian packages.
set(KREEL_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with flatbuffers, xxhash and zstandard, for tests")

file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/*.fbs)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/tables)
add_test(NAME conformance.tables COMMAND ${KREEL_FLATC} --python --gen-object-api -o ${tables} ${schemas})
set_tests_properties(conformance.tables PROPERTIES FIXTURES_SETUP python_tables LABELS conformance)

set(environment PYTHONPATH=${tables} KREEL=$<TARGET_FILE:kreel> KREEL_RECORD=$<TARGET_FILE:kreel-record>
                FLATC=${KREEL_FLATC})
file(GLOB tests CONFIGURE_DEPENDS *_test.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_test(NAME conformance.${name} COMMAND ${KREEL_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(conformance.${name} PROPERTIES
    FIXTURES_REQUIRED python_tables LABELS conformance ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(conformance.recording_test PROPERTIES RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "OK \\(skipped")
