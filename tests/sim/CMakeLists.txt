# The simulated GPU (docs/simulator.md): build/sim/libcuda.so.1 holds the device model, and
# libcudart.so.13 and libcupti.so.13 are thin layers on it.

# Writes build/tests/sim/NAME.cpp with the script generate/SCRIPT.cmake.
function(sim_generate name script)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/generate/${script}.cmake)
  add_custom_command(OUTPUT ${name}.cpp VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${name}.cpp -DHEADERS=${KERNSCOPE_CUPTI_INCLUDE}
            -DAPI=${name} "-DSOURCES=${ARGN}" -P ${script}
    DEPENDS ${script} ${ARGN} ${KERNSCOPE_CUPTI_INCLUDE}/cupti_version.h)
endfunction()

function(sim_library name major)
  add_library(sim_${name} SHARED ${ARGN})
  set_target_properties(sim_${name} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION ${major}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN
    VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(sim_${name} PRIVATE .)
  # Records are read through several struct types, as CUPTI's own are.
  target_compile_options(sim_${name} PRIVATE -fno-semantic-interposition -fno-strict-aliasing)
  target_link_options(sim_${name} PRIVATE LINKER:-z,defs,-z,nodelete,-Bsymbolic-functions)
  target_link_libraries(sim_${name} PUBLIC cuda_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

foreach(folder model tracing driver runtime cupti)
  file(GLOB ${folder} CONFIGURE_DEPENDS ${folder}/*.cpp)
endforeach()
sim_generate(driver entry_points ${driver})
sim_generate(runtime entry_points ${runtime})
sim_generate(names callback_names)

sim_library(cuda 1 ${model} ${tracing} ${driver} driver.cpp)
sim_library(cudart 13 ${runtime} runtime.cpp)
sim_library(cupti 13 ${cupti} names.cpp)
sim_library(nvidia-ml 1 nvml/nvml.cpp)
foreach(layer sim_cudart sim_cupti)
  target_link_libraries(${layer} PUBLIC sim_cuda)
  # The real libraries version each symbol with their soname, and programs ask for that version.
  target_link_options(${layer} PRIVATE LINKER:--default-symver)
endforeach()

add_custom_target(sim)
add_dependencies(sim sim_cudart sim_cupti sim_nvidia-ml)
