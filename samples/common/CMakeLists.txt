add_library(samples_graphs STATIC
  column_names.cpp edge_list.cpp graph.cpp graph_file.cpp input.cpp)
target_include_directories(samples_graphs PUBLIC ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(samples_graphs PRIVATE tsl::robin_map ZLIB::ZLIB)
