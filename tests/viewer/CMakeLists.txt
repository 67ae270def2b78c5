if(NOT TARGET kernscope_base)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Widgets Svg Test)
find_program(XVFB_RUN xvfb-run REQUIRED)

# Each NAME_test.cpp is a Qt Test program, build/tests/viewer_NAME_test, that runs in a real window.
function(kernscope_viewer_test name)
  set(target viewer_${name}_test)
  add_executable(${target} ${name}_test.cpp)
  set_target_properties(${target} PROPERTIES
    AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  kernscope_sanitize(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE kernscope_testing kernscope_base Qt6::Test ${ARGN})
  add_test(NAME Viewer.${name}
    COMMAND ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1920x1200x24 -nolisten tcp"
            $<TARGET_FILE:${target}>)
  # Two that start together could pick one display.
  set_tests_properties(Viewer.${name} PROPERTIES
    TIMEOUT 300 RESOURCE_LOCK display ENVIRONMENT QT_QPA_PLATFORM=xcb)
endfunction()

kernscope_viewer_test(timeline kernscope_tracks GTest::gtest)
kernscope_viewer_test(window kernscope_window kernscope_store GTest::gtest)
add_dependencies(viewer_window_test kernscope kernscope-view)
kernscope_viewer_test(panels kernscope_panels kernscope_contrast_views kernscope_contrast GTest::gtest)
kernscope_viewer_test(host kernscope_host GTest::gtest)
