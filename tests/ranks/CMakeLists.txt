add_library(programs_network_shim MODULE network_shim.cpp)
set_target_properties(programs_network_shim PROPERTIES
  OUTPUT_NAME network_shim LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

kernscope_python_test(Ranks.Clocks test_files.Clocks)
kernscope_python_test(Ranks.Stragglers test_files.Stragglers)
kernscope_python_test(Ranks.Absent test_files.AbsentRanks)
kernscope_python_test(Ranks.Many test_files.ManyRanks)
kernscope_python_test(Ranks.Variables test_launchers.Variables)
kernscope_python_test(Ranks.Endings test_launchers.Endings)
kernscope_python_test(Ranks.OpenMpi test_launchers.OpenMpi)
kernscope_python_test(Ranks.Torchrun test_launchers.Torchrun slow)
kernscope_python_test(Ranks.NetworkShim test_network.Shim)
kernscope_python_test(Ranks.Fuse test_network.Fuse)
