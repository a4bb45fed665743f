# kreel-record-static: the same objects with the direct back end, linked with static libraries and stripped.
# Nothing in the recorder may use what glibc loads at run time: user and host names, iconv or dlopen. GNU ld warns
# of a dlopen in libtraceevent, which is for plugins that kreel never loads.
if(KREEL_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  return()
endif()

set(names absl_raw_hash_set absl_hash absl_city absl_low_level_hash absl_strings absl_strings_internal absl_int128
          absl_throw_delegate absl_raw_logging_internal utf8proc traceevent elf zstd xxhash z c)
set(notices ${compiled_in} libc6-dev libelf-dev libtraceevent-dev libutf8proc-dev libzstd-dev zlib1g-dev)
if(KREEL_BPF)
  list(PREPEND names bpf)
  list(APPEND notices libbpf-dev)
endif()
set(static_libraries "")
foreach(name IN LISTS names)
  find_library(KREEL_STATIC_${name} lib${name}.a)
  mark_as_advanced(KREEL_STATIC_${name})
  if(NOT KREEL_STATIC_${name})
    message(STATUS "lib${name}.a was not found, so kreel-record-static is left out")
    return()
  endif()
  list(APPEND static_libraries ${KREEL_STATIC_${name}})
endforeach()
list(POP_BACK static_libraries)  # the compiler adds the C library, after its own

add_executable(kreel-record-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:kreel-record> packaging/fmt_library.cpp)
set_target_properties(kreel-record-static PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_include_directories(kreel-record-static SYSTEM PRIVATE
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
# Linked by file name, as the CMake targets would pull in their shared libraries.
target_link_libraries(kreel-record-static PRIVATE $<TARGET_FILE:kreel_recorder> $<TARGET_FILE:kreel_perf_direct>
                      $<TARGET_FILE:kreel_format> ${static_libraries})
add_dependencies(kreel-record-static kreel-record kreel_perf_direct)
target_link_options(kreel-record-static PRIVATE -static -s)
if(KREEL_MOLD)
  # Folds identical functions, to stay within the size limit. No code here compares function addresses.
  target_link_options(kreel-record-static PRIVATE -Wl,--icf=all)
endif()

kreel_write_copyright(${CMAKE_CURRENT_BINARY_DIR}/packaging/kreel-record.copyright
                      ${CMAKE_CURRENT_LIST_DIR}/copyright.static ${kreel_format_compiled_in} ${notices})
