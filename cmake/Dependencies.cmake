# The libraries that the command needs. All that are missing are named in one message.

set(missing_packages "")

# Notes the Debian package unless all the variables are true.
function(kernscope_need package)
  foreach(variable IN LISTS ARGN)
    if(NOT ${variable})
      set(missing_packages "${missing_packages} ${package}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON) # As Qt has it, so that objects are the same with and without.
find_package(Threads REQUIRED)
foreach(name fmt SQLite3 ZLIB simdjson CLI11 tsl-robin-map)
  find_package(${name} QUIET)
endforeach()
# The CMake packages of these header-only libraries differ between distributions.
find_path(RAPIDJSON_INCLUDE rapidjson/writer.h)
find_path(UTFCPP_INCLUDE utf8.h PATH_SUFFIXES utf8cpp)
find_path(BOOST_MATH_INCLUDE boost/math/distributions/students_t.hpp)
find_path(DW_INCLUDE elfutils/libdw.h)
find_library(DW_LIBRARY dw)
find_library(ELF_LIBRARY elf)
# conda-forge keeps it among the compiler's own libraries.
find_library(IBERTY_LIBRARY iberty HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})

kernscope_need(libboost-dev BOOST_MATH_INCLUDE)
kernscope_need(libcli11-dev CLI11_FOUND)
kernscope_need(libdw-dev DW_INCLUDE DW_LIBRARY ELF_LIBRARY)
kernscope_need(libfmt-dev fmt_FOUND)
kernscope_need(libiberty-dev IBERTY_LIBRARY)
kernscope_need(libsimdjson-dev simdjson_FOUND)
kernscope_need(libsqlite3-dev SQLite3_FOUND)
kernscope_need(libutfcpp-dev UTFCPP_INCLUDE)
kernscope_need(rapidjson-dev RAPIDJSON_INCLUDE)
kernscope_need(robin-map-dev tsl-robin-map_FOUND)
kernscope_need(zlib1g-dev ZLIB_FOUND)

string(CONCAT without_root
  "Without root, conda or micromamba gives the compiler and every library:\n"
  "  conda env create -f environment.yml && conda activate kernscope\n"
  "The file is in kernscope's sources, and docs/install.md has the details.")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "kernscope needs GCC 11 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. The variable CXX names another.\n${without_root}")
elseif(missing_packages)
  message(FATAL_ERROR "Libraries that kernscope needs are missing. On Debian and Ubuntu, run:\n"
    "  sudo apt-get install${missing_packages}\n${without_root}")
endif()
