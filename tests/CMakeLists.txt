find_package(GTest REQUIRED)
# Imported targets are visible only below the folder that finds them.
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)

kernscope_add_subfolders()
