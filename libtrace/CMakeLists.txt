add_subdirectory(spool)
