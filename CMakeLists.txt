cmake_minimum_required(VERSION 3.22)
project(kernscope VERSION 0.1.0 LANGUAGES CXX)

option(KERNSCOPE_TESTS "Build the tests, the simulated GPU and the samples (needs nvcc)" ON)
option(KERNSCOPE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Compiler.cmake)
include(cmake/Targets.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(libtrace)
add_subdirectory(collector)
if(KERNSCOPE_TESTS)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(tests)
endif()
