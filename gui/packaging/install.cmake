# The window's icon is the PNG, since Qt needs a further module to draw SVG.
qt_add_resources(kreel-gui icon PREFIX / BASE packaging FILES packaging/kreel.png)

kreel_install_program(kreel-gui WITH viewer COMPILED_IN ${kreel_analyzer_compiled_in})
set(data ${CMAKE_INSTALL_DATADIR})
install(FILES packaging/kreel-gui.desktop DESTINATION ${data}/applications COMPONENT kreel-gui)
install(FILES packaging/kreel.xml DESTINATION ${data}/mime/packages COMPONENT kreel-gui)
install(FILES packaging/kreel.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT kreel-gui)
install(FILES packaging/kreel.png DESTINATION ${data}/icons/hicolor/128x128/apps COMPONENT kreel-gui)
