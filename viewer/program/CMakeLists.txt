add_executable(kernscope-view main.cpp)
target_link_libraries(kernscope-view PRIVATE kernscope_window)
kernscope_sanitize(kernscope-view)
install(TARGETS kernscope-view RUNTIME DESTINATION bin)
