kernscope_add_subfolders()
