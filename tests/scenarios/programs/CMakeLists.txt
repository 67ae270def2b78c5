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

# The tests run the scripts, and look up lines in all of these, also from a bundle.
foreach(source gaps.cu graphs.cu timers.cu wrong_phase.py wrong_phase.jl WrongPhase.java)
  configure_file(${source} ${output}/sources/${source} COPYONLY)
endforeach()
