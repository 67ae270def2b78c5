kernscope_stage(analysis PUBLIC kernscope_model PRIVATE tsl::robin_map)
