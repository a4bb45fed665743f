set(recorder "")
if(TARGET kreel-record)
  set(recorder kreel-record)
endif()
kreel_install_program(kreel WITH programs COMPILED_IN ${kreel_analyzer_compiled_in} RUNS ${recorder})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC COMPONENT kreel)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/schemas TYPE DOC COMPONENT kreel
        PATTERN schemas/CMakeLists.txt EXCLUDE)
