kernscope_cuda_program(troubled programs programs/troubled.cu)
target_compile_options(programs_troubled PRIVATE -g)
target_link_libraries(programs_troubled PRIVATE Threads::Threads)
kernscope_cuda_program(own_ending programs programs/own_ending.cpp)
target_link_libraries(programs_own_ending PRIVATE CUDA::cudart Threads::Threads)
add_executable(sandboxed programs/sandboxed.cpp)
target_link_libraries(sandboxed PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(sandboxed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Stands in for a libstdc++ so old that it has nothing which kernscope needs.
add_library(old_runtime SHARED programs/old_runtime.cpp)
set_target_properties(old_runtime PROPERTIES OUTPUT_NAME stdc++ SOVERSION 6
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs/old_runtime)
add_executable(old_runtime_user programs/old_runtime_user.cpp)
set_target_properties(old_runtime_user PROPERTIES SKIP_BUILD_RPATH ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
target_link_libraries(old_runtime_user PRIVATE old_runtime cuda_headers ${CMAKE_DL_LIBS})
foreach(target old_runtime old_runtime_user)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-sanitize=all)
  target_link_options(${target} PRIVATE -nodefaultlibs -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE c)
endforeach()

# Not among the programs, which the GPU kit takes along.
add_library(early_calls SHARED programs/early_calls.cpp)
target_link_options(early_calls PRIVATE LINKER:-z,now)
add_executable(early_calls_user programs/old_runtime_user.cpp)
set_target_properties(early_calls early_calls_user PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(early_calls_user PRIVATE early_calls cuda_headers ${CMAKE_DL_LIBS})

add_executable(forks_in_first_phase programs/forks_in_first_phase.cpp)
set_target_properties(forks_in_first_phase PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(forks_in_first_phase PRIVATE kernscope_timers Threads::Threads)

kernscope_tests(reliability_test kernscope_store SLOW "Slow*:*DataLoader*")
target_sources(reliability_test PRIVATE ../e2e/recording_test.cpp)
target_include_directories(reliability_test PRIVATE ../e2e)
add_dependencies(reliability_test kernscope kernscope_trace sim programs_troubled programs_plugin
  programs_own_ending old_runtime_user early_calls_user forks_in_first_phase sandboxed
  programs_libscenario)

# An instrumented copy of libtrace, which only a program that has the sanitizer's runtime can load.
if(KERNSCOPE_SANITIZE)
  get_target_property(sources kernscope_trace SOURCES)
  add_library(sanitized_trace SHARED ${sources})
  foreach(property INCLUDE_DIRECTORIES COMPILE_OPTIONS CXX_VISIBILITY_PRESET)
    get_target_property(value kernscope_trace ${property})
    set_target_properties(sanitized_trace PROPERTIES ${property} "${value}")
  endforeach()
  set_target_properties(sanitized_trace PROPERTIES OUTPUT_NAME kernscope_trace
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs/sanitized)
  target_link_libraries(sanitized_trace PRIVATE kernscope_spool cuda_headers gcc_eh ${CMAKE_DL_LIBS})
  kernscope_sanitize(sanitized_trace)

  kernscope_cuda_program(troubled_sanitized programs programs/troubled.cu)
  target_link_options(programs_troubled_sanitized PRIVATE LINKER:--no-as-needed)
  target_link_libraries(programs_troubled_sanitized PRIVATE sanitized_trace Threads::Threads)
  add_dependencies(reliability_test programs_troubled_sanitized)
endif()
