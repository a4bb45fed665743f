kreel_add_layer(kreel_gui EXCLUDE "^main\\.cpp$" PRECOMPILE <QBoxLayout> <QLabel> <QPainter> <QWidget> <QtEvents>)
target_link_libraries(kreel_gui PUBLIC kreel_analyzer Qt6::Widgets)
target_compile_definitions(kreel_gui PUBLIC QT_NO_KEYWORDS)
# GCC 12 wrongly warns that an optional copied into a lambda is uninitialised (GCC bug 80635).
target_compile_options(kreel_gui PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_executable(kreel-gui main.cpp)
set_target_properties(kreel-gui PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
kreel_strict_warnings(kreel-gui)
target_link_libraries(kreel-gui PRIVATE kreel_gui)
add_dependencies(viewer kreel-gui)
include(packaging/install.cmake)
