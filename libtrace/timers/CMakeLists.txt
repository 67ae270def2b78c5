# libkernscope.so (docs/timers.md). It is built like the tracing library, for the same reasons.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernscope_timers SHARED ${sources})
set_target_properties(kernscope_timers PROPERTIES OUTPUT_NAME kernscope EXPORT_NAME kernscope)
target_include_directories(kernscope_timers
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include> $<INSTALL_INTERFACE:include>
  PRIVATE ..)
kernscope_guest_library(kernscope_timers EXPORT kernscope)
# This keeps libm out, and lets a phase jump straight into NVTX's table.
target_compile_options(kernscope_timers PRIVATE -fno-math-errno -fno-semantic-interposition)

install(DIRECTORY ../include/kernscope DESTINATION include)
