add_subdirectory(spool)
add_subdirectory(trace)
