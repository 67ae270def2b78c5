file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets STATIC ${sources})
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC kernscope_model kernscope_testing PRIVATE
  kernscope_import kernscope_record kernscope_report kernscope_timeline samples_graphs)

if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(fuzzer libfuzzer/fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(fuzz_targets PRIVATE -O0)
  kernscope_tests(fuzz_test fuzz_targets)
  # Never built: it tells clang-tidy how the file is compiled.
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL libfuzzer/fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE fuzz_targets)
