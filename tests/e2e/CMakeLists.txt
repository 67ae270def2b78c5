kernscope_tests(e2e_test kernscope_store)
add_dependencies(e2e_test kernscope kernscope_trace programs sim)
