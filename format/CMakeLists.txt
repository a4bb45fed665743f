find_package(CLI11 REQUIRED)
pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libzstd libxxhash libtraceevent libelf libutf8proc)

kreel_add_layer(kreel_format)
target_link_libraries(kreel_format
  PUBLIC fmt::fmt absl::flat_hash_map absl::flat_hash_set absl::node_hash_map absl::strings Threads::Threads
  PRIVATE kreel_schemas CLI11::CLI11 PkgConfig::format_libraries)
kreel_add_registry(kreel_format FILES recording/presets/builtin/*.cpp SUFFIX preset NAMESPACE kreel
                   TYPE PresetEntry FUNCTION all_presets HEADER format/recording/presets/preset.h)
target_compile_definitions(kreel_format PRIVATE KREEL_VERSION="${PROJECT_VERSION}")
# The preset `parsers` optimises only this layer, where its tests spend most of their time.
target_compile_options(kreel_format PRIVATE ${KREEL_FORMAT_FLAGS})
# CLI11 is large and runs once.
set_source_files_properties(base/options.cpp PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)
