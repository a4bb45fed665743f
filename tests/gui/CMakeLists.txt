find_package(Qt6 REQUIRED COMPONENTS Test)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kreel_add_test_program(gui_test ${sources} ../analyzer/timeline/made_schedule.cpp)
target_link_libraries(gui_test PRIVATE kreel_gui Qt6::Test)
kreel_precompile_headers(gui_test ${test_headers} <QMainWindow> <QTest>)
add_dependencies(gui_test kreel-gui)
gtest_discover_tests(gui_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS gui TIMEOUT 600)

# For tests/bench/gui.
add_executable(gui_frames ../bench/gui_frames.cpp)
target_link_libraries(gui_frames PRIVATE kreel_gui)
