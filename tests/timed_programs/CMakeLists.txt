# Programs that use libkernscope.so, for the end-to-end tests. They land in build/programs.
kernscope_cuda_program(timers programs timers.cu)
kernscope_cuda_program(timers_per_thread programs timers.cu)
target_compile_options(programs_timers_per_thread PRIVATE --default-stream=per-thread)
foreach(target programs_timers programs_timers_per_thread)
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE kernscope_timers Threads::Threads)
endforeach()

# Built as a user would, with the host compiler and nothing but the headers and the library.
set(headers ${PROJECT_SOURCE_DIR}/libtrace/include)
function(plain_program name source)
  set(program ${PROJECT_BINARY_DIR}/programs/${name})
  add_custom_command(OUTPUT ${program} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/programs
    COMMAND ${CMAKE_CXX_COMPILER} ${warnings} -pedantic -I${headers} -Wl,--no-as-needed ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program}
    DEPENDS ${source} ${headers}/kernscope/kernscope.h ${headers}/kernscope/kernscope.hpp)
  add_custom_target(programs_${name} ALL DEPENDS ${program})
  add_dependencies(programs_${name} kernscope_timers)
  add_dependencies(timed_programs programs_${name})
endfunction()

add_custom_target(timed_programs DEPENDS programs_timers programs_timers_per_thread)
set(link -L${PROJECT_BINARY_DIR}/lib -lkernscope "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib")
plain_program(plain_c plain.c -x c -std=c99 ${link})
plain_program(plain_c_disabled plain.c -x c -std=c99 -DKERNSCOPE_DISABLE)
plain_program(plain_cpp plain.cpp -std=c++14 ${link})
plain_program(plain_cpp_disabled plain.cpp -std=c++14 -DKERNSCOPE_DISABLE)

# Never built: it tells clang-tidy how the file is compiled.
add_library(plain_cpp_flags OBJECT EXCLUDE_FROM_ALL plain.cpp)
target_include_directories(plain_cpp_flags PRIVATE ${headers})
