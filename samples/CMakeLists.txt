find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(common)

# Line tables, for the report to name lines.
add_compile_options(-g)

add_library(samples_main STATIC common/main.cpp common/device.cpp common/sample.cpp)
target_link_libraries(samples_main PUBLIC
  samples_graphs kernscope_timers cuda_headers Threads::Threads PRIVATE CLI11::CLI11)
# Options are parsed once, and this compiles in a third of the time.
set_source_files_properties(common/main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0")

foreach(name bfs cc crowd gc message_passing mis mst sampling scc stencil graph)
  kernscope_cuda_program(${name} samples ${name}.cu)
  target_link_libraries(samples_${name} PRIVATE samples_main)
endforeach()
