add_subdirectory(programs)

kernscope_tests(scenarios_test SERIAL kernscope_store simdjson::simdjson)
target_sources(scenarios_test PRIVATE ../e2e/recording_test.cpp)
target_include_directories(scenarios_test PRIVATE ..)
add_dependencies(scenarios_test kernscope kernscope_trace sim programs_solver programs_scenario
  programs_libscenario programs_host_work programs_host_work_unoptimised programs_delicate)
