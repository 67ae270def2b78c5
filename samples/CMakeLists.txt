find_package(CLI11 REQUIRED)

# Line tables, for the report to name lines.
add_compile_options(-g)

add_library(samples_common STATIC common/device.cpp common/graph.cpp)
target_include_directories(samples_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(samples_common PUBLIC cuda_headers)

kernscope_cuda_program(bfs samples bfs/main.cpp bfs/bfs.cu)
target_link_libraries(samples_bfs PRIVATE samples_common CLI11::CLI11)
