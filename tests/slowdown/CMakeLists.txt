add_executable(slow_host slow_host.cpp)
set_target_properties(slow_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
