kernscope_stage(sweep
  PUBLIC kernscope_compare
  PRIVATE kernscope_record simdjson::simdjson)
target_include_directories(kernscope_sweep SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
