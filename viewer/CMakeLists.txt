find_package(Qt6 6.2 QUIET COMPONENTS Widgets Svg)
if(NOT Qt6_FOUND)
  message(STATUS "Qt 6 Widgets or SVG is missing: the viewer is left out")
  return()
endif()

# One part of the viewer, laid out as a stage of the collector is.
function(kernscope_viewer_part name)
  kernscope_stage(${name} ${ARGN})
  set_target_properties(kernscope_${name} PROPERTIES AUTOMOC ON)
endfunction()

kernscope_add_subfolders()
