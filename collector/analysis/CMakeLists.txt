kernscope_stage(analysis PUBLIC kernscope_model tsl::robin_map PRIVATE cuda_headers)

# The table of stages is compiled in as one string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stages/builtin.txt)
file(READ stages/builtin.txt rows)
file(CONFIGURE OUTPUT builtin_stages.inc CONTENT "R\"rows(@rows@)rows\"\n" @ONLY)
set_source_files_properties(stages/stage_table.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
