kernscope_stage(record PUBLIC kernscope_store PRIVATE ${CMAKE_DL_LIBS} Threads::Threads ${DW_LIBRARY} ${ELF_LIBRARY})
target_include_directories(kernscope_record SYSTEM PRIVATE ${DW_INCLUDE})
if(NOT CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_dependencies(kernscope_record kernscope_trace)
endif()

# The last place to look for CUPTI: the toolkit that this was built with.
if(NOT KERNSCOPE_PORTABLE)
  get_filename_component(cupti_root ${KERNSCOPE_CUPTI_INCLUDE} DIRECTORY)
endif()
set_source_files_properties(cupti_search.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNSCOPE_BUILD_TOOLKIT="${cupti_root}")
