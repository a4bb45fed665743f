cmake_minimum_required(VERSION 3.25)
project(longest_sleeps LANGUAGES CXX)

find_package(kreel 1.0 REQUIRED)
add_executable(longest_sleeps longest_sleeps.cpp)
target_link_libraries(longest_sleeps PRIVATE kreel::kreel)
