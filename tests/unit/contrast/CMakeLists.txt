kernscope_tests(contrast_test kernscope_contrast kernscope_record simdjson::simdjson)
target_include_directories(contrast_test PRIVATE ..)
