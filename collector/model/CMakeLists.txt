kernscope_stage(model PUBLIC kernscope_support kernscope_spool PRIVATE tsl::robin_map)
