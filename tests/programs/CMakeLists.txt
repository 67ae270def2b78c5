# Ordinary programs for the end-to-end tests to record. They know nothing of kernscope.
kernscope_cuda_program(workload programs workload.cu)
kernscope_cuda_program(per_thread_streams programs per_thread_streams.cu)
target_compile_options(programs_per_thread_streams PRIVATE --default-stream=per-thread)

foreach(name driver_api nvtx count_signals)
  add_executable(programs_${name} ${name}.cpp)
  set_target_properties(programs_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  target_link_libraries(programs_${name} PRIVATE cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

add_custom_target(programs DEPENDS programs_workload programs_per_thread_streams
  programs_driver_api programs_nvtx programs_count_signals)
