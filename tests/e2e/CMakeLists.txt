kernscope_tests(e2e_test kernscope_store)
add_dependencies(e2e_test kernscope kernscope_trace programs sim timed_programs)
target_include_directories(e2e_test PRIVATE ${PROJECT_SOURCE_DIR}/libtrace/include)
