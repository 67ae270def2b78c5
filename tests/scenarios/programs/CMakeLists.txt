set(output ${PROJECT_BINARY_DIR}/programs)
include_directories(${PROJECT_SOURCE_DIR}/tests)

kernscope_cuda_program(scenario programs main.cpp gaps.cu graphs.cu phases.cu timers.cu)
target_link_libraries(programs_scenario PRIVATE Threads::Threads)
# Line tables, as users are told to build their own programs.
target_compile_options(programs_scenario PRIVATE -g)

add_library(programs_libscenario MODULE library.cu)
set_target_properties(programs_libscenario PROPERTIES
  OUTPUT_NAME scenario LIBRARY_OUTPUT_DIRECTORY ${output} CUDA_RUNTIME_LIBRARY Shared
  BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}")
target_link_options(programs_libscenario PRIVATE
  LINKER:--enable-new-dtags "-L${CUDAToolkit_LIBRARY_DIR}")

# One source, with and without the frame pointers that a waiting thread does not show.
foreach(name host_work host_work_unoptimised)
  kernscope_cuda_program(${name} programs host_work.cu)
  target_compile_options(programs_${name} PRIVATE -g)
endforeach()
target_compile_options(programs_host_work_unoptimised PRIVATE -Xcompiler=-O0)

add_executable(programs_delicate delicate.cpp)
set_target_properties(programs_delicate PROPERTIES
  OUTPUT_NAME delicate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
target_link_libraries(programs_delicate PRIVATE rt Threads::Threads ${CMAKE_DL_LIBS})

# The tests run the scripts, and look up lines in all of these, also from a bundle.
foreach(source gaps.cu graphs.cu timers.cu wrong_phase.py wrong_phase.jl WrongPhase.java
               host_work.cu host_work.py)
  configure_file(${source} ${output}/sources/${source} COPYONLY)
endforeach()
