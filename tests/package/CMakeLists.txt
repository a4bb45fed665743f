# Checks of what `cmake --install` leaves. The scripts run and from-clone are for a person; see docs/install.md.
set(root ${CMAKE_CURRENT_BINARY_DIR}/root)
add_test(NAME package.install COMMAND sh -c [[rm -rf "$DESTDIR" && "$0" --install "$1" --prefix /usr]]
                                      ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed LABELS package ENVIRONMENT DESTDIR=${root})

set(environment KREEL_ROOT=${root} KREEL_VERSION=${PROJECT_VERSION})
if(TARGET kreel-record-static)
  add_dependencies(guest_test kreel-record-static)
  list(APPEND environment KREEL_STATIC=$<TARGET_FILE:kreel-record-static>)
endif()
file(GLOB tests CONFIGURE_DEPENDS *_test.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_test(NAME package.${name} COMMAND ${KREEL_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package.${name} PROPERTIES FIXTURES_REQUIRED installed LABELS package
                       ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
