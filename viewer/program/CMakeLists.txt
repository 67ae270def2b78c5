add_executable(kernscope-view main.cpp)
target_link_libraries(kernscope-view PRIVATE kernscope_window)
install(TARGETS kernscope-view RUNTIME DESTINATION bin)
