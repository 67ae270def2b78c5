kernscope_stage(record PUBLIC kernscope_store PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(kernscope_record kernscope_trace)

# The last place to look for CUPTI: the toolkit that this was built with.
get_filename_component(cupti_root ${KERNSCOPE_CUPTI_INCLUDE} DIRECTORY)
set_source_files_properties(cupti_search.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNSCOPE_BUILD_TOOLKIT="${cupti_root}")
