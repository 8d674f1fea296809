cmake_minimum_required(VERSION 3.21)
project(spinney VERSION 1.1.0 DESCRIPTION "Header-only gradient boosting" LANGUAGES CXX)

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

# spinney::compiled is the same library, compiled once for a whole program, and spinney::serving is
# the part of it that has no training code. Each is built only if something links it. An installed
# package defines them with the same words.
set(define_compiled [[
set(spinney_sources "${spinney_headers}/spinney/compiled")
add_library(spinney_serving STATIC EXCLUDE_FROM_ALL "${spinney_sources}/serving.cpp")
add_library(spinney_compiled STATIC EXCLUDE_FROM_ALL "${spinney_sources}/training.cpp"
  "${spinney_sources}/explaining.cpp" "${spinney_sources}/portfolio.cpp")
foreach(spinney_part serving compiled)
  add_library(spinney::${spinney_part} ALIAS spinney_${spinney_part})
  set_target_properties(spinney_${spinney_part} PROPERTIES
    POSITION_INDEPENDENT_CODE ON OPTIMIZE_DEPENDENCIES ON)
  target_compile_options(spinney_${spinney_part} PRIVATE -fno-semantic-interposition)
endforeach()
target_compile_definitions(spinney_serving PUBLIC SPINNEY_COMPILED)
target_link_libraries(spinney_serving PUBLIC spinney::spinney)
target_link_libraries(spinney_compiled PUBLIC spinney_serving)
]])

option(SPINNEY_INSTALL "Install the headers, the CMake package and, if it was built, the program" ${PROJECT_IS_TOP_LEVEL})
option(SPINNEY_EXAMPLES "Build the examples" OFF)
option(SPINNEY_TESTS "Build the tests, and the examples that they run" OFF)
option(SPINNEY_BENCH "Build the benchmarks" OFF)
option(SPINNEY_FUZZ "With the tests, build the libFuzzer targets" OFF)
set(SPINNEY_PYTHON "" CACHE PATH "With the examples, build the Python module for this environment")
option(SPINNEY_WERROR "Make warnings in spinney's own programs errors" OFF)

# With no build type, spinney's own programs get a plain -O2, which is all that the fast path needs.
if(SPINNEY_EXAMPLES OR SPINNEY_TESTS OR SPINNEY_BENCH)
  set(own_programs ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # static libraries need not wait for one another
  add_compile_options($<$<CONFIG:>:-O2> -Wall -Wextra -Wpedantic -Wconversion -Wshadow
    $<$<BOOL:${SPINNEY_WERROR}>:-Werror>)
endif()

set(spinney_headers ${PROJECT_SOURCE_DIR}/include)
cmake_language(EVAL CODE "${define_compiled}")

if(SPINNEY_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/spinney)
  file(WRITE ${PROJECT_BINARY_DIR}/spinneyConfig.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/spinneyTargets.cmake")
if(TARGET spinney_compiled)
  return()
endif()
get_target_property(spinney_headers spinney::spinney INTERFACE_INCLUDE_DIRECTORIES)
]] "${define_compiled}")
  write_basic_package_version_file(${PROJECT_BINARY_DIR}/spinneyConfigVersion.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(TARGETS spinney EXPORT spinneyTargets)
  install(EXPORT spinneyTargets NAMESPACE spinney:: DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/spinneyConfig.cmake
    ${PROJECT_BINARY_DIR}/spinneyConfigVersion.cmake DESTINATION ${package_dir})
endif()

if(SPINNEY_INSTALL AND PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME spinney-${PROJECT_VERSION})
  include(CPack)
endif()

if(NOT own_programs)
  return()
endif()

# The build type Sanitized optimises the library alone, since the rest takes longer to compile than
# to run. The library is linked first, so that its copy of each inline function is the one kept.
if(CMAKE_BUILD_TYPE STREQUAL Sanitized)
  foreach(part spinney_serving spinney_compiled)
    target_compile_options(${part} PRIVATE -O1)
    target_link_options(${part} INTERFACE
      LINKER:--whole-archive,$<TARGET_FILE:${part}>,--no-whole-archive)
  endforeach()
  add_dependencies(spinney_compiled spinney_serving)
endif()

# Only clang counts this under -Wconversion. The library is held to it, but not its programs, which
# mix Eigen's signed indices with the standard library's.
add_compile_options(-Wno-sign-conversion)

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
