kernscope_tests(import_test kernscope_import kernscope_store ZLIB::ZLIB)
