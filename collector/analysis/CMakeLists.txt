kernscope_stage(analysis PUBLIC kernscope_model tsl::robin_map)
