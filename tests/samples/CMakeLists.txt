set(samples bfs cc crowd gc message_passing mis mst sampling scc stencil graph)
list(TRANSFORM samples PREPEND samples_)

kernscope_tests(samples_test samples_graphs ZLIB::ZLIB)
add_dependencies(samples_test sim ${samples})

add_subdirectory(findings)
