include(ListCalls.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernscope_trace SHARED ${sources})
kernscope_expose_folder(kernscope_trace PRIVATE)
target_include_directories(kernscope_trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(kernscope_trace PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Programs bring C++ runtimes of their own, so this library uses none. It is never unloaded, since
# CUPTI, NVTX and exit handlers keep pointers into it. Binding at load time keeps the dynamic linker
# out of _exit and exec, which may run in a signal handler or after vfork.
target_compile_options(kernscope_trace PRIVATE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -U_GLIBCXX_ASSERTIONS)
# libgcc_eh, which reads unwind tables, is static and stays private.
target_link_options(kernscope_trace PRIVATE -nodefaultlibs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,nodelete,-z,now,--no-undefined,--as-needed)
target_link_libraries(kernscope_trace PRIVATE kernscope_spool cuda_headers dl pthread gcc_eh c gcc)

install(TARGETS kernscope_trace LIBRARY DESTINATION lib)
