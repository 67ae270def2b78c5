find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(simdjson REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tsl-robin-map REQUIRED)
# The CMake packages of these two header-only libraries differ between distributions.
find_path(RAPIDJSON_INCLUDE rapidjson/writer.h REQUIRED)
find_path(UTFCPP_INCLUDE utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(IBERTY_INCLUDE libiberty/demangle.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

kernscope_add_subfolders()
