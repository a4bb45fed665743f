find_program(KREEL_FLATC flatc REQUIRED)

file(GLOB schemas CONFIGURE_DEPENDS *.fbs)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/include/schemas)
foreach(schema IN LISTS schemas)
  cmake_path(GET schema STEM name)
  set(header ${folder}/${name}_generated.h)
  add_custom_command(OUTPUT ${header} DEPENDS ${schemas}
                     COMMAND ${KREEL_FLATC} --cpp --scoped-enums -o ${folder} ${schema})
  list(APPEND headers ${header})
endforeach()
add_custom_target(kreel_schema_headers DEPENDS ${headers})
add_dependencies(generated kreel_schema_headers)

add_library(kreel_schemas INTERFACE)
target_include_directories(kreel_schemas SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/include)
add_dependencies(kreel_schemas kreel_schema_headers)
