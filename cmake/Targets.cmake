# One stage of the collector: all sources of this folder, as the library kernscope_NAME.
# A stage sees only the headers of the stages that it links, so a wrong dependency fails to compile.
function(kernscope_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(kernscope_${name} STATIC ${sources})
  kernscope_expose_folder(kernscope_${name} PUBLIC)
  target_link_libraries(kernscope_${name} ${ARGN})
  kernscope_sanitize(kernscope_${name})
endfunction()

# Lets users of the target include this folder's headers as "FOLDER/header.hpp", and no sibling's.
function(kernscope_expose_folder target scope)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(root ${PROJECT_BINARY_DIR}/include/collector/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

# All sources of this folder as one GoogleTest program, build/tests/NAME. The other arguments are
# libraries, SERIAL for tests that need the machine to themselves, and SLOW with a GoogleTest filter
# for those that get the label `slow`.
function(kernscope_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SERIAL SLOW "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  kernscope_sanitize(${name})
  # Test code gains nothing from optimisation, and compiles three times faster without.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE kernscope_testing GTest::gmock GTest::gtest_main
    ${arg_UNPARSED_ARGUMENTS})
  set(properties TIMEOUT 300 RUN_SERIAL ${arg_SERIAL})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "*-${arg_SLOW}"
    PROPERTIES ${properties})
  if(arg_SLOW)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "${arg_SLOW}"
      PROPERTIES ${properties} LABELS slow)
  endif()
endfunction()

# Adds each folder here that has a CMakeLists.txt.
function(kernscope_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
