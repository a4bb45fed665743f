find_package(CLI11 REQUIRED)
pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libzstd libxxhash libtraceevent libelf)

kreel_add_layer(kreel_format)
target_link_libraries(kreel_format
  PUBLIC fmt::fmt absl::flat_hash_map absl::flat_hash_set absl::node_hash_map Threads::Threads
  PRIVATE kreel_schemas CLI11::CLI11 PkgConfig::format_libraries)
kreel_add_registry(kreel_format FOLDER presets/builtin SUFFIX preset TYPE PresetEntry FUNCTION all_presets
                   HEADER format/presets/preset.h)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS KREEL_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise and runs once.
set_source_files_properties(base/options.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
