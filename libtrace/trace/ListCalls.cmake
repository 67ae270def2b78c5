# Writes calls.inc: a KERNSCOPE_CALL line for each CUDA function that has both a callback id and a
# struct of parameters in CUPTI's headers.
function(list_calls api parameters_header ids_header)
  file(READ ${KERNSCOPE_CUPTI_INCLUDE}/${ids_header} ids)
  file(STRINGS ${KERNSCOPE_CUPTI_INCLUDE}/${parameters_header} lines REGEX "^typedef struct .*_params_st")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^typedef struct ([A-Za-z0-9_]+)_params_st.*" "\\1" name "${line}")
    string(FIND "${ids}" "_CBID_${name} " position)
    if(position GREATER 0)
      string(APPEND calls "KERNSCOPE_CALL(${api}, ${name})\n")
    endif()
  endforeach()
  set(calls "${calls}" PARENT_SCOPE)
endfunction()

list_calls(RUNTIME generated_cuda_runtime_api_meta.h cupti_runtime_cbid.h)
list_calls(DRIVER generated_cuda_meta.h cupti_driver_cbid.h)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/calls.inc CONTENT "${calls}")
