# The preset `fuzz`: the readers alone, instrumented for libFuzzer.

add_subdirectory(samples/common)
add_subdirectory(tests/testing)
add_subdirectory(tests/fuzz)

# These headers would take much of the time of each file.
foreach(stage analysis import record report timeline)
  target_precompile_headers(kernscope_${stage} PRIVATE
    <algorithm> <chrono> <cmath> <deque> <functional> <map> <memory> <optional> <set> <span>
    <string> <unordered_map> <vector> <fmt/format.h>)
endforeach()

# RapidJSON adds to a null pointer.
target_compile_options(kernscope_report PRIVATE -fno-sanitize=pointer-overflow)
