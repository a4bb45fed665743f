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

# Compiles neighbouring sources as one translation unit. A batch never spans folders, so a name in an unnamed
# namespace need only be unique in its folder. Batches are small, so that the edit of one file stays quick.
function(kreel_compile_in_batches target)
  if(NOT KREEL_QUICK_BUILD)
    return()
  endif()
  set(batch_bytes 40000)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    if(NOT DEFINED bytes_${folder})
      set(bytes_${folder} 0)
    endif()
    file(SIZE ${source} size)
    math(EXPR bytes_${folder} "${bytes_${folder}} + ${size}")
    math(EXPR batch "${bytes_${folder}} / ${batch_bytes}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes a source in a batch for a header, where a member of a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
