# A library that lives in the user's process, and exports what its folder's exports.map lists.
# Further arguments are for install().
function(kernscope_guest_library target)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Programs bring C++ runtimes of their own, so such a library uses none. It is never unloaded, since
  # CUPTI, NVTX and exit handlers keep pointers into it. Binding at load time keeps the dynamic linker
  # out of _exit and exec, which may run in a signal handler or after vfork.
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -fno-threadsafe-statics -U_GLIBCXX_ASSERTIONS)
  # libgcc_eh, which reads unwind tables, is static and stays private.
  target_link_options(${target} PRIVATE -nodefaultlibs
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete,-z,now,--no-undefined,--as-needed)
  target_link_libraries(${target} PRIVATE kernscope_spool cuda_headers dl pthread gcc_eh c gcc)
  install(TARGETS ${target} ${ARGN} LIBRARY DESTINATION lib)
endfunction()

add_subdirectory(spool)
add_subdirectory(trace)
add_subdirectory(timers)
