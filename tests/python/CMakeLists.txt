file(GLOB tests CONFIGURE_DEPENDS *_test.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_test(NAME python.${name} COMMAND ${KREEL_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES LABELS python
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;KREEL_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
