# Embeds the scripts and styles. Editing one configures the build again.
foreach(asset flame.js flame.css page.css)
  string(MAKE_C_IDENTIFIER ${asset} variable)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${asset})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/assets.cpp.in html_assets.cpp @ONLY)
target_sources(kreel_analyzer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
