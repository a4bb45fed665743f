# Compiles the BPF programs for long waits, and embeds them in the recorder.
find_program(KREEL_BPF_COMPILER NAMES clang-19 clang)
if(NOT KREEL_BPF_COMPILER)
  message(FATAL_ERROR "clang was not found; install it, or give -DKREEL_BPF=OFF")
endif()
set(source ${CMAKE_CURRENT_LIST_DIR}/long_waits.bpf.c)
set(object ${CMAKE_CURRENT_BINARY_DIR}/long_waits.bpf.o)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/long_waits_object.cpp)
list(TRANSFORM libbpf_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE libbpf_includes)
add_custom_command(OUTPUT ${embedded} DEPFILE ${object}.d
  DEPENDS ${source} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMAND ${KREEL_BPF_COMPILER} -target bpfel -mcpu=v2 -O2 -g -Wall -Wextra -Werror
          -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -fdebug-compilation-dir=. -I${PROJECT_SOURCE_DIR}
          ${libbpf_includes} ${kreel_bpf_headers}
          -MD -MT ${embedded} -MF ${object}.d -c ${source} -o ${object}
  COMMAND ${CMAKE_COMMAND} -DOBJECT=${object} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
target_sources(kreel_recorder PRIVATE ${embedded})
