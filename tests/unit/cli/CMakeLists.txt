kernscope_tests(cli_test simdjson::simdjson)
add_dependencies(cli_test kernscope)
