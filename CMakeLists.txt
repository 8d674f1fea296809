cmake_minimum_required(VERSION 3.21)
project(spinney VERSION 0.1.0 DESCRIPTION "Header-only gradient boosting" LANGUAGES CXX)

include(GNUInstallDirs)

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()
find_package(Threads REQUIRED)

add_library(spinney INTERFACE)
add_library(spinney::spinney ALIAS spinney)
target_include_directories(spinney INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(spinney INTERFACE cxx_std_20)
target_link_libraries(spinney INTERFACE Eigen3::Eigen Threads::Threads)

option(SPINNEY_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(SPINNEY_EXAMPLES "Build the examples" OFF)
option(SPINNEY_TESTS "Build the tests, and the examples that they run" OFF)
option(SPINNEY_BENCH "Build the benchmarks" OFF)
option(SPINNEY_WERROR "Make warnings in spinney's own programs errors" OFF)

if(SPINNEY_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/spinney)
  file(WRITE ${PROJECT_BINARY_DIR}/spinneyConfig.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/spinneyTargets.cmake")
]])
  write_basic_package_version_file(${PROJECT_BINARY_DIR}/spinneyConfigVersion.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(TARGETS spinney EXPORT spinneyTargets)
  install(EXPORT spinneyTargets NAMESPACE spinney:: DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/spinneyConfig.cmake
    ${PROJECT_BINARY_DIR}/spinneyConfigVersion.cmake DESTINATION ${package_dir})
endif()

if(NOT (SPINNEY_EXAMPLES OR SPINNEY_TESTS OR SPINNEY_BENCH))
  return()
endif()

# What follows is for spinney's own programs. With no build type they get a plain -O2, which is
# all that the fast path needs.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options($<$<CONFIG:>:-O2> -Wall -Wextra -Wpedantic -Wshadow
  $<$<BOOL:${SPINNEY_WERROR}>:-Werror>)

# Compiles some of a target's files as one, since most of each file's time goes on the same headers.
function(spinney_join target group)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

add_subdirectory(examples)
if(SPINNEY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SPINNEY_BENCH)
  add_subdirectory(bench)
endif()
