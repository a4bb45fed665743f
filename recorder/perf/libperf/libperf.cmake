# Debian packages no libperf, so it is built from the kernel's source, with its own Makefile.
set(KREEL_KERNEL_SOURCE /usr/src/linux-source-6.1.tar.xz CACHE FILEPATH
    "A Linux source tree or tarball, 6.0 or later, to build libperf from")
if(NOT EXISTS ${KREEL_KERNEL_SOURCE})
  message(FATAL_ERROR "${KREEL_KERNEL_SOURCE} is missing: install linux-source-6.1, set KREEL_KERNEL_SOURCE, "
                      "or give -DKREEL_LIBPERF=OFF")
endif()

set(root ${CMAKE_CURRENT_BINARY_DIR}/libperf)
set(tools ${root}/tools)
set(parts tools/lib/perf tools/lib/api tools/lib/*.c tools/include tools/arch tools/build tools/scripts)
if(IS_DIRECTORY ${KREEL_KERNEL_SOURCE})
  list(JOIN parts " " parts)
  set(unpack sh -c "cd \"$0\" && cp -R --parents ${parts} \"$1\"" ${KREEL_KERNEL_SOURCE} ${root})
else()
  list(TRANSFORM parts PREPEND */)
  set(unpack tar -xf ${KREEL_KERNEL_SOURCE} -C ${root} --strip-components=1 --wildcards
             --no-wildcards-match-slash ${parts})
endif()

set(make env -u MAKEFLAGS -u MAKELEVEL make -s CC=${CMAKE_C_COMPILER} "EXTRA_CFLAGS=-O1 -g0 -w")
set(archives ${tools}/lib/perf/libperf.a ${tools}/lib/api/libapi.a)
file(MAKE_DIRECTORY ${tools}/lib/perf/include)
add_custom_command(OUTPUT ${archives}
  COMMAND ${unpack}
  COMMAND ${make} -C ${tools}/lib/api libapi.a
  COMMAND ${make} -C ${tools}/lib/perf libperf.a
  COMMENT "Unpacking and building libperf" VERBATIM)
add_custom_target(libperf_archive DEPENDS ${archives})
add_dependencies(generated libperf_archive)

add_back_end(libperf perf/libperf/internals.c)
add_dependencies(kreel_perf_libperf libperf_archive)
target_include_directories(kreel_perf_libperf SYSTEM PRIVATE ${tools}/lib/perf/include)
target_link_libraries(kreel_perf_libperf PRIVATE ${archives})
# Only the C file may see the kernel's own headers.
set(kernel_headers -isystem${tools}/include)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|i.86)$")
  list(APPEND kernel_headers -isystem${tools}/arch/x86/include)
endif()
set_source_files_properties(perf/libperf/internals.c PROPERTIES COMPILE_OPTIONS "${kernel_headers}")
