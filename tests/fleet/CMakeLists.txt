# The tests here need packages that Debian lacks, so `./dev fleet` runs them. Those in ../python/ use make_fleet too.
add_executable(make_fleet make_fleet.cpp)
target_link_libraries(make_fleet PRIVATE kreel_analyzer)
target_compile_definitions(make_fleet PRIVATE KREEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
