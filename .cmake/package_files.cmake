# What is installed with a program. Each program is a component of its own name, and so a Debian package.
include(GNUInstallDirs)
find_program(KREEL_HELP_READER python3 REQUIRED DOC "Makes manual pages and completions from --help")

# Writes a copyright file: PREFACE, kreel's licence, and Debian's own notices for the libraries whose code is
# compiled in, which are named by their packages.
function(kreel_write_copyright output preface)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preface} ${PROJECT_SOURCE_DIR}/LICENSE)
  file(READ ${preface} text)
  file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
  string(APPEND text "\n======== kreel ========\n\n${licence}")
  foreach(package IN LISTS ARGN)
    set(notice "This was not built with Debian's package. Whoever distributes it must add that library's notice.\n")
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(READ /usr/share/doc/${package}/copyright notice)
    endif()
    string(APPEND text "\n======== ${package} ========\n\n${notice}")
  endforeach()
  file(WRITE ${output} "${text}")
endfunction()

# Installs a program with its manual pages, completions and copyright file, from the current folder's packaging/.
#   WITH         the target that builds them along with the program
#   COPYRIGHT    the start of its copyright file, if that is not packaging/copyright
#   COMPILED_IN  libraries besides those that every program has through format/
#   RUNS         other programs that its help runs
function(kreel_install_program program)
  cmake_parse_arguments(ARG "" "WITH;COPYRIGHT" "COMPILED_IN;RUNS" COPYRIGHT copyright ${ARGN})
  set(from ${CMAKE_CURRENT_SOURCE_DIR}/packaging)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/packaging)
  install(TARGETS ${program} COMPONENT ${program})

  kreel_write_copyright(${made}/copyright ${from}/${ARG_COPYRIGHT} ${kreel_format_compiled_in} ${ARG_COMPILED_IN})
  install(FILES ${made}/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${program} COMPONENT ${program})

  # The program must run to tell its options. A sanitized one is not for installing.
  if(CMAKE_CROSSCOMPILING OR KREEL_SANITIZE)
    return()
  endif()
  set(tool ${PROJECT_SOURCE_DIR}/.cmake/from_help)
  file(GLOB tool_files CONFIGURE_DEPENDS ${tool}/*.py)
  add_custom_command(OUTPUT ${made}/share/man/man1/${program}.1.gz
    COMMAND ${KREEL_HELP_READER} -B ${tool} $<TARGET_FILE:${program}> ${from}/page_end.roff ${made}/share
    DEPENDS ${program} ${ARG_RUNS} ${tool_files} ${from}/page_end.roff
    COMMENT "Making the manual pages and completions of ${program}" VERBATIM)
  add_custom_target(${program}-manual ALL DEPENDS ${made}/share/man/man1/${program}.1.gz)
  add_dependencies(${ARG_WITH} ${program}-manual)
  install(DIRECTORY ${made}/share/man/ TYPE MAN COMPONENT ${program})
  install(DIRECTORY ${made}/share/bash-completion ${made}/share/fish TYPE DATA COMPONENT ${program})
  # Debian's zsh looks in one folder below /usr, and in another below /usr/local.
  string(CONFIGURE [[
    set(folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
      set(folder vendor-completions)
    endif()
    file(INSTALL "@made@/share/zsh/_@program@" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/zsh/${folder}")]]
    code @ONLY)
  install(CODE "${code}" COMPONENT ${program})
endfunction()

set(kreel_format_compiled_in libabsl-dev libcli11-dev libflatbuffers-dev libfmt-dev libxxhash-dev)
set(kreel_analyzer_compiled_in libcereal-dev libiberty-dev libprotozero-dev)
