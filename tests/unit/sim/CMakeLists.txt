kernscope_cuda_program(sim_ordinary tests programs/ordinary.cu)
kernscope_cuda_program(sim_per_thread tests programs/ordinary.cu)
target_compile_options(tests_sim_per_thread PRIVATE --default-stream=per-thread)

add_library(sim_injected SHARED programs/injected.cpp)
set_target_properties(sim_injected PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_library(KERNSCOPE_REAL_CUPTI libcupti.so.13 REQUIRED NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64)

kernscope_tests(sim_test sim_cudart sim_cupti sim_injected ${CMAKE_DL_LIBS})
target_include_directories(sim_test PRIVATE ../../sim)
target_compile_definitions(sim_test PRIVATE REAL_CUPTI="${KERNSCOPE_REAL_CUPTI}")
# An RPATH, unlike a RUNPATH, wins over a real toolkit on LD_LIBRARY_PATH.
target_link_options(sim_test PRIVATE LINKER:--disable-new-dtags)
add_dependencies(sim_test tests_sim_ordinary tests_sim_per_thread)
