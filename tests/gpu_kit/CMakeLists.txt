# The programs of the GPU kit, in build/gpu_kit. docs/gpu-kit.md describes them.
find_package(SQLite3 REQUIRED)
set(kit ${PROJECT_BINARY_DIR}/gpu_kit)

file(GLOB workloads CONFIGURE_DEPENDS workloads/*.cu)
foreach(source IN LISTS workloads)
  get_filename_component(name ${source} NAME_WE)
  kernscope_cuda_program(${name} gpu_kit ${source})
endforeach()
kernscope_cuda_program(smoke_static gpu_kit workloads/smoke.cu)
set_target_properties(gpu_kit_smoke_static PROPERTIES CUDA_RUNTIME_LIBRARY Static)

file(GLOB probe_sources CONFIGURE_DEPENDS probe/*.cpp)
add_library(gpu_kit_probe MODULE ${probe_sources})
target_include_directories(gpu_kit_probe PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpu_kit_probe PRIVATE
  cuda_headers kernscope_spool Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gpu_kit_probe PRIVATE LINKER:-z,nodelete)
set_target_properties(gpu_kit_probe PROPERTIES
  OUTPUT_NAME probe LIBRARY_OUTPUT_DIRECTORY ${kit} CXX_VISIBILITY_PRESET hidden)

add_library(gpu_kit_clock_counter MODULE clock_counter.cpp)
target_link_libraries(gpu_kit_clock_counter PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gpu_kit_clock_counter PROPERTIES
  OUTPUT_NAME clock_counter LIBRARY_OUTPUT_DIRECTORY ${kit})

add_executable(gpu_kit_check_recording check_recording.cpp)
target_link_libraries(gpu_kit_check_recording PRIVATE
  kernscope_store simdjson::simdjson SQLite::SQLite3)
set_target_properties(gpu_kit_check_recording PROPERTIES
  OUTPUT_NAME check_recording RUNTIME_OUTPUT_DIRECTORY ${kit})

add_test(NAME GpuKit.RehearsesFromAMovedBundle
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test ${PROJECT_BINARY_DIR})
set_tests_properties(GpuKit.RehearsesFromAMovedBundle PROPERTIES TIMEOUT 300)
