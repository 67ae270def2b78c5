kernscope_stage(report PUBLIC kernscope_analysis PRIVATE ZLIB::ZLIB tsl::robin_map)
target_include_directories(kernscope_report SYSTEM PRIVATE ${RAPIDJSON_INCLUDE} ${UTFCPP_INCLUDE})
