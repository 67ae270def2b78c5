kernscope_stage(import
  PUBLIC kernscope_model
  PRIVATE kernscope_store simdjson::simdjson SQLite::SQLite3 Threads::Threads
          ZLIB::ZLIB)

# nvprof stores calls as CUPTI's callback ids. Their names are compiled in, so that reading a file
# needs no CUDA.
foreach(api runtime driver)
  set(header ${KERNSCOPE_CUPTI_INCLUDE}/cupti_${api}_cbid.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  set(entry "^ *CUPTI_[A-Z]+_TRACE_CBID_([_a-z][A-Za-z0-9_]*) *= *([0-9]+).*")
  file(STRINGS ${header} entries REGEX ${entry})
  list(TRANSFORM entries REPLACE ${entry} "{\\2, \"\\1\"},\n")
  string(JOIN "" entries ${entries})
  file(CONFIGURE OUTPUT generated/${api}_calls.inc CONTENT "${entries}")
endforeach()
target_include_directories(kernscope_import PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
