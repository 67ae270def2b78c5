# Ordinary programs for the end-to-end tests to record. They know nothing of kernscope.
kernscope_cuda_program(workload programs workload.cu)
kernscope_cuda_program(per_thread_streams programs per_thread_streams.cu)
target_compile_options(programs_per_thread_streams PRIVATE --default-stream=per-thread)

# This one marks a phase and notes its input, for studies.
kernscope_cuda_program(solver programs solver.cu)
target_link_libraries(programs_solver PRIVATE kernscope_timers)

# One source in the builds that change how a source line is found.
foreach(name sites sites_not_inlined sites_without_lines)
  kernscope_cuda_program(${name} programs sites.cu)
  target_link_libraries(programs_${name} PRIVATE gomp Threads::Threads)
endforeach()
target_compile_options(programs_sites PRIVATE -g)
target_compile_options(programs_sites_not_inlined PRIVATE -g -Xcompiler=-fno-inline,-fno-omit-frame-pointer)
target_link_options(programs_sites_not_inlined PRIVATE -no-pie)

add_library(programs_plugin MODULE plugin.cu)
set_target_properties(programs_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME plugin CUDA_RUNTIME_LIBRARY Shared BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}"
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
target_compile_options(programs_plugin PRIVATE -g)
target_link_options(programs_plugin PRIVATE LINKER:--enable-new-dtags)

foreach(name driver_api nvtx count_signals)
  add_executable(programs_${name} ${name}.cpp)
  set_target_properties(programs_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  target_link_libraries(programs_${name} PRIVATE cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

add_custom_target(programs DEPENDS programs_workload programs_per_thread_streams
  programs_driver_api programs_nvtx programs_count_signals programs_sites programs_sites_not_inlined
  programs_sites_without_lines programs_plugin)

kernscope_cuda_program(allocations programs allocations.cu)
target_compile_options(programs_allocations PRIVATE -g)

add_library(programs_c10 SHARED c10/profiler.cpp)
add_library(programs_c10_cuda SHARED c10/allocator.cpp)
foreach(name c10 c10_cuda)
  set_target_properties(programs_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;${CUDAToolkit_LIBRARY_DIR}")
endforeach()
target_link_libraries(programs_c10_cuda PRIVATE programs_c10 CUDA::cudart)
target_link_options(programs_c10_cuda PRIVATE LINKER:--enable-new-dtags)

# The tests look up lines in these, also from a bundle.
configure_file(allocations.cu ${PROJECT_BINARY_DIR}/programs/sources/allocations.cu COPYONLY)
configure_file(c10/tensors.py ${PROJECT_BINARY_DIR}/programs/sources/tensors.py COPYONLY)
add_dependencies(programs programs_allocations programs_c10_cuda)
