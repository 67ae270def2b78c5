# Runs one class of FILE.py. Further arguments are test properties.
function(package_test name file class)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND python3 -B -m unittest --verbose ${file}.${class})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "KERNSCOPE_BUILD=${PROJECT_BINARY_DIR}" TIMEOUT 1800 ${ARGN})
endfunction()

package_test(Completion.Answers completion_test Answers)
package_test(Completion.InShells completion_test InShells LABELS slow)
package_test(Packages.CheckOfNeeds check_test Check)

# These compile on every core.
add_test(NAME Packages.Build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare ${PROJECT_BINARY_DIR})
set_tests_properties(Packages.Build PROPERTIES
  LABELS slow FIXTURES_SETUP packages RUN_SERIAL ON TIMEOUT 3600)
foreach(class PipFromGit PipInConda)
  package_test(Packages.${class} from_source_test ${class}
    LABELS slow FIXTURES_REQUIRED packages RUN_SERIAL ON)
endforeach()

foreach(class CMakeInstall MissingNeeds)
  package_test(Packages.${class} from_source_test ${class} LABELS slow FIXTURES_REQUIRED packages)
endforeach()
foreach(class Wheel WheelOnOldGlibc Tarball TarballOnOldGlibc)
  package_test(Packages.${class} portable_test ${class} LABELS slow FIXTURES_REQUIRED packages)
endforeach()

# Never built: it tells clang-tidy how the file is compiled.
add_library(consumer_flags OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp)
target_link_libraries(consumer_flags PRIVATE kernscope_timers)
