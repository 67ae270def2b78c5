# The headers that libtrace and the collector share.
add_library(kernscope_spool INTERFACE)
kernscope_expose_folder(kernscope_spool INTERFACE)
