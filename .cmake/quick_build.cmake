# Most of the time of a plain build goes on parsing the same headers and compiling the same templates for each
# source file. These two functions save that, unless KREEL_QUICK_BUILD is off.

# Precompiles the standard headers that nearly every source includes, and any others that are named.
function(kreel_precompile_headers target)
  if(KREEL_QUICK_BUILD)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <functional> <map> <memory> <set> <span>
                              <string> <thread> <variant> <vector> <absl/container/flat_hash_map.h>
                              <absl/container/flat_hash_set.h> <absl/container/node_hash_map.h> <fmt/core.h> ${ARGN})
  endif()
endfunction()

# Compiles neighbouring sources as one translation unit, of up to KREEL_BATCH_BYTES. A batch never spans parts: format,
# recorder, gui, and each folder of analyzer and of tests. So a name in an unnamed namespace must be unique in its part.
function(kreel_compile_in_batches target)
  if(NOT KREEL_QUICK_BUILD)
    return()
  endif()
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    string(REGEX MATCH "^((analyzer|tests)/)?[^/]*" part ${path})
    string(MAKE_C_IDENTIFIER ${part} part)
    list(APPEND parts ${part})
    list(APPEND sources_${part} ${source})
    file(SIZE ${source} size)
    math(EXPR bytes_${part} "${bytes_${part}} + ${size}")
  endforeach()
  list(REMOVE_DUPLICATES parts)
  foreach(part IN LISTS parts)
    # The batches of a part are about equal in size.
    math(EXPR batches "${bytes_${part}} / ${KREEL_BATCH_BYTES} + 1")
    set(before 0)
    foreach(source IN LISTS sources_${part})
      math(EXPR batch "${before} * ${batches} / ${bytes_${part}}")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${part}_${batch})
      file(SIZE ${source} size)
      math(EXPR before "${before} + ${size}")
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes a source in a batch for a header, where a member of a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
