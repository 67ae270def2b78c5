file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernscope ${sources})
kernscope_expose_folder(kernscope PRIVATE)
target_link_libraries(kernscope PRIVATE kernscope_contrast kernscope_import kernscope_record
                                        kernscope_store CLI11::CLI11)
set_source_files_properties(arguments.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERNSCOPE_VERSION="${PROJECT_VERSION}")

install(TARGETS kernscope RUNTIME DESTINATION bin)
