find_path(CSV_INCLUDE csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

kernscope_stage(sweep
  PUBLIC kernscope_compare
  PRIVATE kernscope_record simdjson::simdjson ${CSV_LIBRARY})
target_include_directories(kernscope_sweep SYSTEM PRIVATE ${CSV_INCLUDE} ${RAPIDJSON_INCLUDE})
