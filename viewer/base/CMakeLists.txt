kernscope_viewer_part(base PUBLIC kernscope_timeline Qt6::Widgets PRIVATE Qt6::Svg)
target_compile_definitions(kernscope_base PUBLIC QT_NO_KEYWORDS)

# A cluster node may have no font at all, so one is compiled in.
find_file(KERNSCOPE_FONT DejaVuSans.ttf REQUIRED
  PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu share/fonts/dejavu-sans-fonts
                share/fonts/TTF)
set_source_files_properties(${KERNSCOPE_FONT} PROPERTIES QT_RESOURCE_ALIAS font.ttf)
qt_add_resources(kernscope_base font PREFIX / FILES ${KERNSCOPE_FONT})
