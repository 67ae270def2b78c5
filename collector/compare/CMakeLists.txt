kernscope_stage(compare PUBLIC kernscope_analysis)
target_include_directories(kernscope_compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE})
