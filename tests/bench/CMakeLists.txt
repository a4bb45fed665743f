file(GLOB sources CONFIGURE_DEPENDS built/*.cpp)
add_executable(built_trace ${sources})
target_link_libraries(built_trace PRIVATE kreel_format)
target_compile_options(built_trace PRIVATE -O2)

add_library(slower_write MODULE slower_write.cpp)
