kernscope_stage(support PUBLIC fmt::fmt PRIVATE ${IBERTY_LIBRARY})
target_include_directories(kernscope_support SYSTEM PRIVATE ${UTFCPP_INCLUDE})
