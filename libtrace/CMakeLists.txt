add_subdirectory(spool)
add_subdirectory(trace)
add_subdirectory(timers)
