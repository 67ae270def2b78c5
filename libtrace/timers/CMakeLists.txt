# libkernscope.so. Like the tracing library, it needs no C++ runtime and links no CUDA library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernscope_timers SHARED ${sources})
set_target_properties(kernscope_timers PROPERTIES
  OUTPUT_NAME kernscope
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(kernscope_timers PUBLIC ../include)
target_compile_options(kernscope_timers PRIVATE -fno-rtti -fno-threadsafe-statics)
target_link_libraries(kernscope_timers PRIVATE cuda_headers ${CMAKE_DL_LIBS})
target_link_options(kernscope_timers PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed)
