include(perf/libperf.cmake)
pkg_check_modules(recorder_libraries REQUIRED IMPORTED_TARGET libelf)

kreel_add_layer(kreel_recorder EXCLUDE "^main.cpp$")
target_link_libraries(kreel_recorder PUBLIC kreel_format PRIVATE kreel_libperf PkgConfig::recorder_libraries)

kreel_add_program(kreel-record main.cpp)
target_link_libraries(kreel-record PRIVATE kreel_recorder)
