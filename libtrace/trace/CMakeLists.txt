include(ListCalls.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernscope_trace SHARED ${sources})
kernscope_expose_folder(kernscope_trace PRIVATE)
target_include_directories(kernscope_trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(kernscope_trace PROPERTIES CXX_VISIBILITY_PRESET hidden)
kernscope_guest_library(kernscope_trace)
