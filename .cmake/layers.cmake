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

# Makes the current folder a static library from every source in it, less those matching EXCLUDE.
# Its headers are reached as "FOLDER/..." through a link in a directory of their own, so only a target
# that links the layer can include them. PRECOMPILE names headers that most of its sources include.
function(kreel_add_layer target)
  cmake_parse_arguments(ARG "" "EXCLUDE" "PRECOMPILE" ${ARGN})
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
  kreel_precompile_headers(${target} ${ARG_PRECOMPILE})
  kreel_compile_in_batches(${target} ${sources})
endfunction()

function(kreel_add_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  kreel_strict_warnings(${target})
  add_dependencies(programs ${target})
endfunction()

# Defines `std::vector<TYPE> FUNCTION()`, declared in HEADER, with an entry for each file that matches FILES.
# The file whose `*` stands for NAME defines `void add_NAME_SUFFIX(std::vector<TYPE>&)`. Adding an entry then
# means adding one file.
function(kreel_add_registry target)
  cmake_parse_arguments(ARG "" "FILES;SUFFIX;NAMESPACE;TYPE;FUNCTION;HEADER" "" ${ARGN})
  file(GLOB_RECURSE names CONFIGURE_DEPENDS ${ARG_FILES})
  string(REGEX REPLACE ".*\\*" "" ending ${ARG_FILES})
  list(TRANSFORM names REPLACE "^.*/(.*)${ending}$" "\\1")
  list(SORT names)
  foreach(name IN LISTS names)
    string(APPEND declarations "void add_${name}_${ARG_SUFFIX}(std::vector<${ARG_TYPE}>&);\n")
    string(APPEND calls "  add_${name}_${ARG_SUFFIX}(all);\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${ARG_FUNCTION}.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT "#include \"${ARG_HEADER}\"
namespace ${ARG_NAMESPACE} {
${declarations}std::vector<${ARG_TYPE}> ${ARG_FUNCTION}() {
  std::vector<${ARG_TYPE}> all;
${calls}  return all;
}
}  // namespace ${ARG_NAMESPACE}
")
  target_sources(${target} PRIVATE ${output})
endfunction()
