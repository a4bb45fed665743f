if(KREEL_LIBPERF)
  kreel_install_program(kreel-record WITH programs COPYRIGHT copyright.libperf COMPILED_IN ${compiled_in})
else()
  kreel_install_program(kreel-record WITH programs COMPILED_IN ${compiled_in})
endif()

# The unit names its program by a full path, and the prefix may be given as late as `cmake --install`.
string(CONFIGURE [[
  file(READ "@CMAKE_CURRENT_LIST_DIR@/kreel-record.service" unit)
  set(folder "@CMAKE_INSTALL_BINDIR@")
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  string(REPLACE "=/usr/bin/" "=${folder}/" unit "${unit}")
  set(units "${CMAKE_INSTALL_PREFIX}/lib/systemd/system")
  file(INSTALL "@CMAKE_CURRENT_LIST_DIR@/kreel-record.service" DESTINATION "${units}")
  file(WRITE "$ENV{DESTDIR}${units}/kreel-record.service" "${unit}")]] code @ONLY)
install(CODE "${code}" COMPONENT kreel-record)
