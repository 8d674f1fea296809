# The module spinney._core. For a wheel this is the top of the build, and it adds the library. In
# the library's own build, SPINNEY_PYTHON adds this folder.
cmake_minimum_required(VERSION 3.21)
project(spinney_python LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(library ../..)
  if(EXISTS ${PROJECT_SOURCE_DIR}/library)  # the source distribution has its own copy
    set(library library)
  endif()
  add_subdirectory(${library} library)
  get_directory_property(spinney_VERSION DIRECTORY ${library} DEFINITION spinney_VERSION)
endif()

find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# NOMINSIZE, since the loops over a frame's columns are compiled here.
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS
  binding/arrow.cpp binding/functions.cpp binding/inside.cpp binding/model.cpp
  binding/module.cpp binding/options.cpp binding/tables.cpp binding/training.cpp)
set_target_properties(_core PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY spinney)
target_compile_definitions(_core PRIVATE SPINNEY_VERSION="${spinney_VERSION}")
target_include_directories(_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(_core PRIVATE spinney::compiled nlohmann_json::nlohmann_json)

if(PROJECT_IS_TOP_LEVEL)
  set_target_properties(spinney_compiled spinney_serving PROPERTIES CXX_VISIBILITY_PRESET hidden)
  install(TARGETS _core LIBRARY DESTINATION spinney)
  install(FILES ${library}/LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
else()
  # This build is for the tests, where compiling takes longer than running. nanobind's own sources
  # are not held to our warnings or lint.
  target_compile_options(_core PRIVATE $<$<CONFIG:>:-O0>)
  target_compile_options(nanobind-static PRIVATE $<$<CONFIG:>:-O0> -w)
  set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    EXPORT_COMPILE_COMMANDS OFF)
endif()
