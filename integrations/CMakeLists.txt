# The Python, Julia and Java layers. Those whose tools are missing are left out.
add_custom_target(integrations ALL)

# Copies files of this folder into the build folder, and installs them.
function(kernscope_layer_files target from build_folder install_folder)
  foreach(file IN LISTS ARGN)
    set(copy ${PROJECT_BINARY_DIR}/${build_folder}/${file})
    add_custom_command(OUTPUT ${copy} DEPENDS ${from}/${file} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${from}/${file} ${copy})
    list(APPEND copies ${copy})
    get_filename_component(subfolder ${file} DIRECTORY)
    install(FILES ${from}/${file} DESTINATION ${install_folder}/${subfolder})
  endforeach()
  add_custom_target(${target} DEPENDS ${copies})
  add_dependencies(integrations ${target})
endfunction()

# A loadable library over libkernscope.so, which like that one needs no C++ runtime.
function(kernscope_layer_library target rpath)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "${rpath}")
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -fno-threadsafe-statics -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -nodefaultlibs)
  target_link_libraries(${target} PRIVATE kernscope_timers c gcc)
  add_dependencies(integrations ${target})
endfunction()

# In a wheel, the prefix is the package's own folder.
set(python_folder share/kernscope/python/kernscope)
if(SKBUILD)
  set(python_folder .)
endif()
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/kernscope
  python/kernscope/*.py python/kernscope/*.pyi python/kernscope/py.typed)
kernscope_layer_files(python_package python/kernscope python/kernscope
  ${python_folder} ${python_files})

find_package(Python 3.9 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  file(RELATIVE_PATH to_libraries /prefix/${python_folder} /prefix/lib)
  file(GLOB sources CONFIGURE_DEPENDS python/native/*.cpp)
  kernscope_layer_library(python_native "$ORIGIN/${to_libraries}" ${sources})
  target_link_libraries(python_native PRIVATE Python::Module)
  set_target_properties(python_native PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/kernscope)
  install(TARGETS python_native LIBRARY DESTINATION ${python_folder})
elseif(SKBUILD)
  message(FATAL_ERROR "Python's headers are missing. On Debian and Ubuntu, run:\n"
    "  sudo apt-get install python3-dev\n${without_root}")
else()
  message(STATUS "No headers of Python 3.9 or later: `import kernscope` and --annotate are left out")
endif()

set(julia_folder share/kernscope/julia/Kernscope)
kernscope_layer_files(julia_package julia/Kernscope ${julia_folder} ${julia_folder}
  Project.toml src/Kernscope.jl)

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  get_filename_component(jdk ${javac}/../.. ABSOLUTE)
  find_path(KERNSCOPE_JNI_INCLUDE jni.h PATHS ${jdk}/include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endif()
if(Java_FOUND AND KERNSCOPE_JNI_INCLUDE)
  include(UseJava)
  set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
  file(GLOB sources CONFIGURE_DEPENDS java/src/kernscope/*.java)
  add_jar(java_jar SOURCES ${sources} OUTPUT_NAME kernscope
    OUTPUT_DIR ${PROJECT_BINARY_DIR}/share/kernscope/java)
  add_dependencies(integrations java_jar)
  install_jar(java_jar DESTINATION share/kernscope/java)

  kernscope_layer_library(kernscope_jni "$ORIGIN" java/jni.cpp)
  target_include_directories(kernscope_jni SYSTEM PRIVATE
    ${KERNSCOPE_JNI_INCLUDE} ${KERNSCOPE_JNI_INCLUDE}/linux)
  install(TARGETS kernscope_jni LIBRARY DESTINATION lib)
else()
  message(STATUS "No JDK 17 or later: kernscope.jar is left out")
endif()
