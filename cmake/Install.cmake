# What lets other builds find an installed kernscope. All paths are relative, so it can be moved.
include(CMakePackageConfigHelpers)

install(EXPORT kernscope NAMESPACE kernscope:: FILE kernscope-config.cmake
        DESTINATION lib/cmake/kernscope)
write_basic_package_version_file(kernscope-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kernscope-config-version.cmake DESTINATION lib/cmake/kernscope)

configure_file(cmake/kernscope.pc.in kernscope.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kernscope.pc DESTINATION lib/pkgconfig)

if(NOT SKBUILD) # A wheel has it in its metadata.
  install(FILES LICENSE DESTINATION share/kernscope)
endif()
