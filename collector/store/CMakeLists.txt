kernscope_stage(store PUBLIC kernscope_model PRIVATE SQLite::SQLite3)
