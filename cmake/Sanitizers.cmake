# For `./dev sanitize`. Libraries that are loaded into other programs must not need a sanitizer's
# runtime, so targets are instrumented one by one.

set(KERNSCOPE_SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")
set(KERNSCOPE_SANITIZE_ONLY "." CACHE STRING "A regular expression for the targets to instrument")

function(kernscope_sanitize target)
  if(NOT KERNSCOPE_SANITIZE)
    return()
  endif()
  target_link_options(${target} PUBLIC -fsanitize=${KERNSCOPE_SANITIZE})
  if(target MATCHES "${KERNSCOPE_SANITIZE_ONLY}")
    set(flags -fsanitize=${KERNSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
              -O1 -g1)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  endif()
endfunction()
