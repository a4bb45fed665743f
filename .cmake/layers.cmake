# How the top-level folders become libraries and programs.

function(kreel_strict_warnings target)
  # GCC warns of the code that a sanitizer adds, so the plain build is the judge.
  if(NOT KREEL_SANITIZE)
    set(errors -Werror)
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion ${errors}
                         # Designated initializers leave members at their defaults on purpose.
                         -Wno-missing-field-initializers
                         # GCC 12 sees overlap in plain std::string concatenation (its bug 105651).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endfunction()

function(kreel_precompile_headers target)
  if(KREEL_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <functional> <map> <memory> <set> <span>
                              <string> <thread> <variant> <vector> <absl/container/flat_hash_map.h> <fmt/core.h>)
  endif()
endfunction()

# Makes the current folder a static library from every source in it, less those matching EXCLUDE.
# Its headers are reached as "FOLDER/..." through a link in a directory of their own, so only a target
# that links the layer can include them.
function(kreel_add_layer target)
  cmake_parse_arguments(ARG "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/${folder} SYMBOLIC)
  add_library(${target} STATIC ${sources})
  # Fit to go into libkreel, which exports nothing but what its public headers mark.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -fstack-protector-strong)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
  kreel_strict_warnings(${target})
  kreel_precompile_headers(${target})
endfunction()

function(kreel_add_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  kreel_strict_warnings(${target})
  add_dependencies(programs ${target})
endfunction()

# Defines `std::vector<TYPE> FUNCTION()`, declared in HEADER, from the files of a folder: FOLDER/NAME.cpp
# defines `void add_NAME_SUFFIX(std::vector<TYPE>&)`. Adding an entry then means adding one file.
function(kreel_add_registry target)
  cmake_parse_arguments(ARG "" "FOLDER;SUFFIX;TYPE;FUNCTION;HEADER" "" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_FOLDER}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    string(APPEND declarations "void add_${name}_${ARG_SUFFIX}(std::vector<${ARG_TYPE}>&);\n")
    string(APPEND calls "  add_${name}_${ARG_SUFFIX}(all);\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${ARG_FUNCTION}.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT "#include \"${ARG_HEADER}\"
namespace kreel {
${declarations}std::vector<${ARG_TYPE}> ${ARG_FUNCTION}() {
  std::vector<${ARG_TYPE}> all;
${calls}  return all;
}
}  // namespace kreel
")
  target_sources(${target} PRIVATE ${output})
endfunction()
