kernscope_stage(testing PUBLIC kernscope_support)
target_compile_definitions(kernscope_testing PRIVATE KERNSCOPE_SOURCE="${PROJECT_SOURCE_DIR}")
