# unittest classes, each a test here. The slow ones need scripts/test_environments.sh.
find_package(Python 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python_FOUND)
  return()
endif()

function(kernscope_integration_test name class)
  add_test(NAME Integrations.${name} COMMAND ${Python_EXECUTABLE} -B -m unittest -v ${class}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Integrations.${name} PROPERTIES LABELS "${ARGN}" TIMEOUT 900
    ENVIRONMENT KERNSCOPE_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endfunction()

kernscope_integration_test(Python test_python.Phases)
kernscope_integration_test(PythonTimers test_python.Timers)
kernscope_integration_test(PythonReports test_python.Reports)
kernscope_integration_test(Java test_java.Java)
kernscope_integration_test(Julia test_julia.Julia slow)
kernscope_integration_test(Pandas test_python.Frames slow)
kernscope_integration_test(Jupyter test_notebook.Notebook slow)
kernscope_integration_test(PyTorch test_torch.NewTorch slow)
kernscope_integration_test(OldPyTorchAndDgl test_torch.OldTorch slow)
