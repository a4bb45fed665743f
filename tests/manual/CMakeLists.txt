# One test for each page runs the commands that it shows. run_page.py says what a page's author must do.
set(python ${KREEL_PYTHON} -B)
set(environment KREEL_PROGRAMS=$<TARGET_FILE_DIR:kreel>)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages ITEMS ${PROJECT_SOURCE_DIR}/README.md)
  cmake_path(RELATIVE_PATH page BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  add_test(NAME manual.${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py ${page})
  set_tests_properties(manual.${name} PROPERTIES
    LABELS manual ENVIRONMENT ${environment} RUN_SERIAL ON COST 2000 SKIP_RETURN_CODE 77)
endforeach()

foreach(name references_test runner_test)
  add_test(NAME manual.${name} COMMAND ${python} -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(manual.${name} PROPERTIES LABELS manual ENVIRONMENT ${environment})
endforeach()
