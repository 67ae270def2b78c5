find_package(GTest REQUIRED)
# Imported targets are visible only below the folder that finds them.
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)

# A unittest class of this folder as one test. The other arguments are its labels.
find_package(Python 3.9 QUIET COMPONENTS Interpreter)
function(kernscope_python_test name class)
  if(NOT Python_FOUND)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m unittest -v ${class}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment KERNSCOPE_BUILD=${PROJECT_BINARY_DIR}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/integrations)
  set_tests_properties(${name} PROPERTIES LABELS "${ARGN}" TIMEOUT 900
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endfunction()

kernscope_add_subfolders()
