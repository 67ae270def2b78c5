kernscope_stage(support PUBLIC fmt::fmt Threads::Threads PRIVATE ${IBERTY_LIBRARY})
target_include_directories(kernscope_support SYSTEM PRIVATE ${UTFCPP_INCLUDE})
