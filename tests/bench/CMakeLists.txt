find_package(benchmark REQUIRED)
add_executable(benchmarks benchmarks.cpp goals.cpp inputs.cpp languages.cpp main.cpp reading.cpp
                          scripts.cpp)
set_target_properties(benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(benchmarks PRIVATE kernscope_testing kernscope_store benchmark::benchmark)
add_dependencies(benchmarks integrations kernscope programs sim)
target_sources(benchmarks PRIVATE sampling.cpp timers.cpp)
target_link_libraries(benchmarks PRIVATE kernscope_timers cuda_headers ${CMAKE_DL_LIBS})

add_library(generated_recording STATIC generated_recording.cpp)
target_include_directories(generated_recording PUBLIC .)
target_link_libraries(generated_recording PRIVATE kernscope_store)
add_executable(generate_recording generate_recording.cpp)
set_target_properties(generate_recording PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(generate_recording PRIVATE generated_recording)
target_sources(benchmarks PRIVATE timeline.cpp breakdown.cpp thread_costs.cpp)
target_link_libraries(benchmarks PRIVATE generated_recording kernscope_timeline kernscope_spool)

add_executable(explain_timeline explain_timeline.cpp)
set_target_properties(explain_timeline PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
target_link_libraries(explain_timeline PRIVATE kernscope_store kernscope_timeline)
add_dependencies(benchmarks explain_timeline)

if(TARGET kernscope_window)
  find_package(Qt6 REQUIRED COMPONENTS Widgets Svg)
  add_executable(frame_times frame_times.cpp)
  set_target_properties(frame_times PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(frame_times PRIVATE kernscope_window)
  add_dependencies(benchmarks frame_times)
endif()
