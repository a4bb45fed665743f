kreel_add_layer(kreel_analyzer EXCLUDE "^cli/")
set_target_properties(kreel_analyzer PROPERTIES OUTPUT_NAME kreel)
target_link_libraries(kreel_analyzer PUBLIC kreel_format PRIVATE absl::time)
pkg_check_modules(sharing_libraries REQUIRED IMPORTED_TARGET libsodium zlib)
target_link_libraries(kreel_analyzer PRIVATE PkgConfig::sharing_libraries)
pkg_check_modules(symbol_libraries REQUIRED IMPORTED_TARGET libdw libelf)
find_library(KREEL_LIBIBERTY iberty REQUIRED)
target_link_libraries(kreel_analyzer PRIVATE PkgConfig::symbol_libraries ${KREEL_LIBIBERTY} ${CMAKE_DL_LIBS})
include(html/assets.cmake)
kreel_add_registry(kreel_analyzer FOLDER analyses SUFFIX analysis TYPE AnalysisEntry FUNCTION all_analyses
                   HEADER analyzer/framework/analysis.h)

file(GLOB_RECURSE cli CONFIGURE_DEPENDS cli/*.cpp)
kreel_add_program(kreel ${cli})
target_link_libraries(kreel PRIVATE kreel_analyzer)
kreel_add_registry(kreel FOLDER cli/commands SUFFIX command TYPE Command FUNCTION all_commands
                   HEADER analyzer/cli/command.h)
