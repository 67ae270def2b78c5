file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernscope ${sources})
kernscope_expose_folder(kernscope PRIVATE)
kernscope_sanitize(kernscope)
target_link_libraries(kernscope PRIVATE kernscope_contrast kernscope_import kernscope_record
                                        kernscope_store CLI11::CLI11)
set_source_files_properties(arguments.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERNSCOPE_VERSION="${PROJECT_VERSION}")

install(TARGETS kernscope RUNTIME DESTINATION bin)

# Each shell's completion script is compiled in, and installed where that shell looks for it.
set(shells bash zsh fish)
set(places bash-completion/completions/kernscope zsh/site-functions/_kernscope
           fish/vendor_completions.d/kernscope.fish)
cmake_path(APPEND SKBUILD_DATA_DIR share OUTPUT_VARIABLE share)
foreach(shell place IN ZIP_LISTS shells places)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS completion/kernscope.${shell})
  file(READ completion/kernscope.${shell} script)
  string(APPEND scripts "{\"${shell}\", R\"script(${script})script\"},\n")
  cmake_path(GET place PARENT_PATH folder)
  cmake_path(GET place FILENAME name)
  install(FILES completion/kernscope.${shell} DESTINATION ${share}/${folder} RENAME ${name})
endforeach()
file(CONFIGURE OUTPUT completion_scripts.inc CONTENT "@scripts@" @ONLY)
set_source_files_properties(completion.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
