# The Python package. It is put together in python/ in the build folder, which PYTHONPATH can name.
find_path(KREEL_PYTHON_HEADERS Python.h PATH_SUFFIXES python3.10 python3.11 python3.12 python3.13 python3.14)
# A sanitized module would need a sanitized Python.
if(NOT KREEL_PYTHON_HEADERS OR KREEL_SANITIZE)
  message(STATUS "The Python package is left out, as it needs Python.h and no sanitizer")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/kreel)
add_library(kreel_python MODULE bridge.cpp module.cpp)
set_target_properties(kreel_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                                              LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
target_include_directories(kreel_python SYSTEM PRIVATE ${KREEL_PYTHON_HEADERS})
target_link_libraries(kreel_python PRIVATE kreel_analyzer)
target_link_options(kreel_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
kreel_strict_warnings(kreel_python)
kreel_compile_in_batches(kreel_python bridge.cpp module.cpp)
add_dependencies(programs kreel_python)

file(GLOB sources CONFIGURE_DEPENDS kreel/*.py kreel/*.pyi kreel/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  configure_file(${source} ${package}/${name} COPYONLY)
endforeach()

set(KREEL_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where the Python package goes, below the prefix")
install(TARGETS kreel_python LIBRARY DESTINATION ${KREEL_PYTHON_FOLDER}/kreel COMPONENT python3-kreel)
install(FILES ${sources} DESTINATION ${KREEL_PYTHON_FOLDER}/kreel COMPONENT python3-kreel)
set(copyright ${CMAKE_CURRENT_BINARY_DIR}/copyright)
kreel_write_copyright(${copyright} ${PROJECT_SOURCE_DIR}/analyzer/packaging/copyright ${kreel_format_compiled_in}
                      ${kreel_analyzer_compiled_in})
install(FILES ${copyright} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/python3-kreel COMPONENT python3-kreel)

set(KREEL_PACKAGES ${PROJECT_BINARY_DIR}/packages CACHE PATH "Where the packages go")
set(kreel_make_wheel /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/packaging/make_wheel.py ${package}
                     ${PROJECT_VERSION} ${copyright} ${KREEL_PACKAGES} CACHE INTERNAL "")
add_custom_target(wheel COMMAND ${kreel_make_wheel} DEPENDS kreel_python VERBATIM)
