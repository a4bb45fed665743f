kreel_add_layer(kreel_analyzer EXCLUDE "^(api|cli|python)/")
# Abseil otherwise checks every use of a hash table, and analyses make one or two for each event.
if(NOT KREEL_SANITIZE)
  target_compile_definitions(kreel_analyzer PRIVATE NDEBUG)
endif()
# Lets zlib read from const bytes. It is set here because any source of a batch may be the first to include zlib.h.
target_compile_definitions(kreel_analyzer PRIVATE ZLIB_CONST)
target_link_libraries(kreel_analyzer PUBLIC kreel_format PRIVATE absl::time)
pkg_check_modules(sharing_libraries REQUIRED IMPORTED_TARGET libsodium zlib)
target_link_libraries(kreel_analyzer PRIVATE PkgConfig::sharing_libraries)
pkg_check_modules(symbol_libraries REQUIRED IMPORTED_TARGET libdw libelf liblzma)
find_library(KREEL_LIBIBERTY iberty REQUIRED)
target_link_libraries(kreel_analyzer PRIVATE PkgConfig::symbol_libraries ${KREEL_LIBIBERTY} ${CMAKE_DL_LIBS})
pkg_check_modules(query_libraries REQUIRED IMPORTED_TARGET luajit sqlite3)
target_link_libraries(kreel_analyzer PRIVATE PkgConfig::query_libraries)
include(render/assets.cmake)
include(query/lua/modules.cmake)
kreel_add_registry(kreel_analyzer FILES analyses/*_command.cpp SUFFIX analysis NAMESPACE kreel::analyzer
                   TYPE AnalysisEntry FUNCTION all_analyses HEADER analyzer/analyses/common/analysis.h)

add_subdirectory(api)
add_subdirectory(python)

file(GLOB_RECURSE cli CONFIGURE_DEPENDS cli/*.cpp)
kreel_add_program(kreel ${cli})
kreel_precompile_headers(kreel)
kreel_compile_in_batches(kreel ${cli})
find_library(KREEL_LIBEDIT edit REQUIRED)
target_link_libraries(kreel PRIVATE kreel_analyzer ${KREEL_LIBEDIT})
kreel_add_registry(kreel FILES cli/commands/*.cpp SUFFIX command NAMESPACE kreel::analyzer TYPE Command
                   FUNCTION all_commands HEADER analyzer/cli/command.h)
include(packaging/install.cmake)
