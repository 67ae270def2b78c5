kernscope_stage(support PUBLIC fmt::fmt)
target_include_directories(kernscope_support SYSTEM PRIVATE ${UTFCPP_INCLUDE})
