# The simulated driver and a program for it, built as the packages are, to run on glibc 2.28.
cmake_minimum_required(VERSION 3.22)
project(old_glibc CXX)

set(root ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/Compiler.cmake)
include(${root}/cmake/Cuda.cmake)
set(CMAKE_CXX_FLAGS_RELEASE -O0) # Quick to compile.
find_package(Threads REQUIRED)

add_subdirectory(${root}/tests/sim simulator)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  configure_file($ENV{CONDA_PREFIX}/lib/${library} sim/${library} COPYONLY)
endforeach()

add_executable(driver_api ${root}/tests/programs/driver_api.cpp)
target_link_libraries(driver_api PRIVATE cuda_headers ${CMAKE_DL_LIBS})
add_dependencies(driver_api sim_cupti)
