# The CUDA, CUPTI and NVTX headers as the target cuda_headers, and nvcc for tests and samples.
# Nothing that is installed links a CUDA library.

# As find_package(CUDAToolkit), but needs no nvcc, and also looks among NVIDIA's wheels.
function(kernscope_find_cuda_headers)
  find_program(nvcc nvcc NO_CACHE)
  file(REAL_PATH "${nvcc}" nvcc)
  cmake_path(SET round_nvcc NORMALIZE "${nvcc}/../..")
  # pip's build environment is on the prefix path.
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /nvidia/cu13 OUTPUT_VARIABLE for_pip)
  set(wheels lib/python3*/site-packages/nvidia/cu13)
  file(GLOB in_environment $ENV{VIRTUAL_ENV}/${wheels} $ENV{CONDA_PREFIX}/${wheels})
  file(GLOB in_system /usr/local/cuda* /opt/cuda)
  foreach(root IN ITEMS ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} ${for_pip} ${in_environment}
                        $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${round_nvcc} ${in_system})
    if(EXISTS ${root}/include/cuda.h AND EXISTS ${root}/include/nvtx3/nvToolsExt.h AND
       (EXISTS ${root}/include/cupti.h OR EXISTS ${root}/extras/CUPTI/include/cupti.h))
      file(STRINGS ${root}/include/cuda.h is_13 REGEX "define CUDA_VERSION 13[0-9][0-9][0-9]")
      if(is_13)
        file(REAL_PATH ${root} root)
        set(CUDAToolkit_INCLUDE_DIRS ${root}/include PARENT_SCOPE)
        set(CUDAToolkit_BIN_DIR ${root}/bin PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  message(FATAL_ERROR "Found no headers of CUDA 13 and CUPTI. Set CUDA_HOME to a toolkit, or run "
    "this in an active Python environment:\n"
    "  pip install nvidia-cuda-{crt,cupti,runtime} nvidia-nvtx")
endfunction()

if(KERNSCOPE_TESTS)
  find_package(CUDAToolkit 13 QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "The tests and samples need a CUDA 13 toolkit, and ./dev installs one. "
      "kernscope alone does not: configure with -DKERNSCOPE_TESTS=OFF.")
  endif()
else()
  kernscope_find_cuda_headers()
endif()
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
