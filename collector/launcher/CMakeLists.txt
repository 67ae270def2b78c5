if(SKBUILD)
  add_executable(launcher launcher.cpp)
  set_target_properties(launcher PROPERTIES
    OUTPUT_NAME kernscope RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_options(launcher PRIVATE LINKER:--as-needed)
  install(TARGETS launcher RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # Never built: it tells clang-tidy how the file is compiled.
  add_library(launcher OBJECT EXCLUDE_FROM_ALL launcher.cpp)
endif()
target_compile_options(launcher PRIVATE -fno-exceptions)
target_compile_definitions(launcher PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
