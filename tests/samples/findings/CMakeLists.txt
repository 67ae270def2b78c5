kernscope_tests(sample_findings_test SERIAL kernscope_store simdjson::simdjson)
target_sources(sample_findings_test PRIVATE
  ../../e2e/recording_test.cpp ../../scenarios/report.cpp ../../scenarios/scenario_test.cpp)
target_include_directories(sample_findings_test PRIVATE ../..)
add_dependencies(sample_findings_test kernscope kernscope_trace sim ${samples})
