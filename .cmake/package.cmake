# The target `packages`: a Debian package of each program and of the Python module, a wheel, and the static recorders.
if(KREEL_LIBPERF)
  set(obstacle "A recorder with libperf may not be distributed. Run ./dev package, or give -DKREEL_LIBPERF=OFF")
endif()
foreach(needed kreel-record-static kreel kreel-gui kreel_python)
  if(NOT TARGET ${needed})
    set(obstacle "The packages need ${needed}, which this build lacks")
  endif()
endforeach()
if(obstacle)
  add_custom_target(packages COMMAND ${CMAKE_COMMAND} -E echo ${obstacle} COMMAND false VERBATIM)
  return()
endif()

set(packages ${KREEL_PACKAGES})
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/staging)
set(CPACK_OUTPUT_FILE_PREFIX ${packages})
set(CPACK_PACKAGE_CONTACT "The kreel authors" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")  # or it would come before each package's own
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_COMPONENTS_ALL kreel-record kreel kreel-gui python3-kreel)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps finds what is linked. The relations below are for what is run, or opened with dlopen.
set(CPACK_DEBIAN_KREEL-RECORD_PACKAGE_NAME kreel-record)
set(CPACK_DEBIAN_KREEL-RECORD_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_KREEL-RECORD_PACKAGE_SUGGESTS kreel)
file(GLOB CPACK_DEBIAN_KREEL-RECORD_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/recorder/packaging/debian/*)
set(CPACK_DEBIAN_KREEL-RECORD_DESCRIPTION "flight recorder for the Linux kernel
Streams filtered kernel events into one small file, within hard bounds on
memory and disk. A server needs this package alone. Its systemd unit is not
enabled.")

set(CPACK_DEBIAN_KREEL_PACKAGE_NAME kreel)
set(CPACK_DEBIAN_KREEL_PACKAGE_RECOMMENDS kreel-record)
set(CPACK_DEBIAN_KREEL_PACKAGE_SUGGESTS "kreel-gui, libdebuginfod1, openssh-client")
file(GLOB CPACK_DEBIAN_KREEL_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/analyzer/packaging/debian/*)
set(CPACK_DEBIAN_KREEL_DESCRIPTION "finds leaks, latency and lockups in recordings of the Linux kernel
Replays the traces of kreel-record and of perf, without root and with nothing
from the recorded machine. It comes with libkreel and its headers, for analyses
of your own.")

# Qt's plugins for X11 and for screenshots are in libqt6gui6, which also brings a font through fontconfig.
set(CPACK_DEBIAN_KREEL-GUI_PACKAGE_NAME kreel-gui)
set(CPACK_DEBIAN_KREEL-GUI_PACKAGE_RECOMMENDS "hicolor-icon-theme, kreel, qt6-wayland, shared-mime-info")
set(CPACK_DEBIAN_KREEL-GUI_PACKAGE_SUGGESTS libdebuginfod1)
set(CPACK_DEBIAN_KREEL-GUI_DESCRIPTION "timeline viewer for recordings of the Linux kernel
Shows the traces of kreel-record and of perf on a timeline, with their leaks,
latencies, lockups and flame graphs.")

set(CPACK_DEBIAN_PYTHON3-KREEL_PACKAGE_NAME python3-kreel)
set(CPACK_DEBIAN_PYTHON3-KREEL_PACKAGE_SECTION python)
set(CPACK_DEBIAN_PYTHON3-KREEL_PACKAGE_DEPENDS "python3 (>= 3.10)")
set(CPACK_DEBIAN_PYTHON3-KREEL_PACKAGE_SUGGESTS "kreel, libdebuginfod1")
file(GLOB CPACK_DEBIAN_PYTHON3-KREEL_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/analyzer/python/packaging/debian/*)
set(CPACK_DEBIAN_PYTHON3-KREEL_DESCRIPTION "reads recordings of the Linux kernel from Python
Runs the analyses of kreel and SQL queries on a trace. Its tables go to pandas,
Polars, DuckDB and Apache Spark through Apache Arrow.")

include(CPack)

# Checks the size of a static recorder, and adds it to the packages.
function(ship_static program name)
  list(APPEND shipping
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=${program} -DLIMIT=6000000 -P ${PROJECT_SOURCE_DIR}/recorder/packaging/check_size.cmake
    COMMAND ${CMAKE_COMMAND} -E copy ${program} ${packages}/${name})
  return(PROPAGATE shipping)
endfunction()
ship_static($<TARGET_FILE:kreel-record-static> kreel-record)
if(KREEL_ARM64_RECORDER)
  ship_static(${KREEL_ARM64_RECORDER} kreel-record-arm64)
endif()

add_custom_target(packages
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${packages}
  COMMAND ${CMAKE_CPACK_COMMAND} --config ${CPACK_OUTPUT_CONFIG_FILE}
  ${shipping}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/recorder/packaging/kreel-record.copyright ${packages}
  COMMAND ${kreel_make_wheel}
  USES_TERMINAL VERBATIM)
add_dependencies(packages programs viewer kreel-record-static)
