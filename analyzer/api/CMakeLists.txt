# The public libkreel: the headers in kreel/, which need no other kreel header, and a shared library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS kreel/*.h)
add_library(kreel_library SHARED ${sources})
set_target_properties(kreel_library PROPERTIES OUTPUT_NAME kreel EXPORT_NAME kreel VERSION ${PROJECT_VERSION}
                                               SOVERSION 1 CXX_VISIBILITY_PRESET hidden)
target_sources(kreel_library PUBLIC FILE_SET HEADERS FILES ${headers})
target_compile_features(kreel_library PUBLIC cxx_std_20)
target_link_libraries(kreel_library PRIVATE kreel_analyzer)
target_link_options(kreel_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
kreel_strict_warnings(kreel_library)
kreel_compile_in_batches(kreel_library ${sources})
add_dependencies(programs kreel_library)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/kreel)
install(TARGETS kreel_library EXPORT kreel LIBRARY COMPONENT kreel FILE_SET HEADERS COMPONENT kreel)
install(EXPORT kreel FILE kreelConfig.cmake NAMESPACE kreel:: DESTINATION ${package} COMPONENT kreel)
# A program written for any release works with every later one.
write_basic_package_version_file(kreelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kreelConfigVersion.cmake DESTINATION ${package} COMPONENT kreel)
