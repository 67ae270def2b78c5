# The CUDA, CUPTI and NVTX headers as the target cuda_headers, and nvcc for tests and samples.
# Nothing that is installed links a CUDA library.

find_package(CUDAToolkit 13 REQUIRED)
find_path(KERNSCOPE_CUPTI_INCLUDE cupti_activity.h REQUIRED NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE
  ${CUDAToolkit_INCLUDE_DIRS} ${KERNSCOPE_CUPTI_INCLUDE})

if(KERNSCOPE_TESTS)
  # PTX for the oldest GPU that CUDA 13 knows runs on every newer one.
  set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "GPUs to build tests and samples for")
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)
  # CMake before 3.25.2 does not know this flag, and would silently fall back on C++17.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# An ordinary CUDA program, build/FOLDER/NAME. Its cudart is shared, so that the same file runs on
# a real GPU and on the simulated one.
function(kernscope_cuda_program name folder)
  add_executable(${folder}_${name} ${ARGN})
  set_target_properties(${folder}_${name} PROPERTIES
    OUTPUT_NAME ${name}
    CUDA_RUNTIME_LIBRARY Shared
    BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}"
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  # A RUNPATH, unlike an RPATH, yields to the LD_LIBRARY_PATH that selects the simulated GPU.
  target_link_options(${folder}_${name} PRIVATE LINKER:--enable-new-dtags)
  # CMake takes this folder from nvcc's output too, but cuts it off at the first space.
  target_link_options(${folder}_${name} PRIVATE "-L${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(${folder}_${name} PRIVATE cuda_headers ${CMAKE_DL_LIBS})
endfunction()
