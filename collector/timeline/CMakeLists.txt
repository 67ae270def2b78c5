kernscope_stage(timeline PUBLIC kernscope_analysis PRIVATE tsl::robin_map)
