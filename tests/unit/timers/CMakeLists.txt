# The library exports only its C interface, so the statistics are compiled in.
kernscope_tests(timers_test)
target_sources(timers_test PRIVATE ${PROJECT_SOURCE_DIR}/libtrace/timers/statistics.cpp)
target_include_directories(timers_test PRIVATE
  ${PROJECT_SOURCE_DIR}/libtrace ${PROJECT_SOURCE_DIR}/libtrace/include)
