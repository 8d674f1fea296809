cmake_minimum_required(VERSION 3.21)
project(spinney VERSION 1.2.0 DESCRIPTION "Header-only gradient boosting" LANGUAGES CXX)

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

# spinney::c is the shared library of <spinney/c.h>. It reads every format, and so needs nlohmann/json.
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json QUIET)
endif()
if(TARGET nlohmann_json::nlohmann_json)
  add_library(spinney_c SHARED EXCLUDE_FROM_ALL include/spinney/c/model.cpp include/spinney/c/train.cpp)
  add_library(spinney::c ALIAS spinney_c)
  set_target_properties(spinney_c PROPERTIES OUTPUT_NAME spinney UNITY_BUILD ON
    VERSION ${PROJECT_VERSION} SOVERSION 1)
  target_include_directories(spinney_c INTERFACE ${spinney_headers})
  target_compile_definitions(spinney_c PRIVATE SPINNEY_VERSION="${PROJECT_VERSION}")
  target_compile_options(spinney_c PRIVATE -fno-semantic-interposition)
  target_link_libraries(spinney_c PRIVATE spinney::compiled nlohmann_json::nlohmann_json)
  file(CONFIGURE OUTPUT spinney.map CONTENT "{ global: spinney_*; local: *; };\n")
  target_link_options(spinney_c PRIVATE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-exported_symbol$<COMMA>_spinney_*,LINKER:--version-script=${PROJECT_BINARY_DIR}/spinney.map>)
endif()

if(SPINNEY_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/spinney)
  file(WRITE ${PROJECT_BINARY_DIR}/spinneyConfig.cmake [[
include("${CMAKE_CURRENT_LIST_DIR}/spinneyC.cmake" OPTIONAL)
if(NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()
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
  install(DIRECTORY include/ TYPE INCLUDE REGEX "spinney/c$" EXCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(TARGETS spinney EXPORT spinneyTargets)
  install(EXPORT spinneyTargets NAMESPACE spinney:: DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/spinneyConfig.cmake
    ${PROJECT_BINARY_DIR}/spinneyConfigVersion.cmake DESTINATION ${package_dir})
endif()

# The C library is installed only if it was built, and so are the files that tell CMake and
# pkg-config of it. Each finds it from its own place, so the installation may be moved.
if(SPINNEY_INSTALL AND TARGET spinney_c)
  set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH pc_to_headers ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/cmake/spinney ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/cmake/spinney ${CMAKE_INSTALL_FULL_LIBDIR})
  file(CONFIGURE OUTPUT c_package/spinney.pc @ONLY CONTENT [[
Name: spinney
Description: The C interface to spinney's gradient-boosted trees
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@pc_to_headers@
Libs: -L${pcfiledir}/.. -lspinney
]])
  file(CONFIGURE OUTPUT c_package/spinneyC.cmake @ONLY CONTENT [[
if(NOT TARGET spinney::c)
  add_library(spinney::c SHARED IMPORTED)
  set_target_properties(spinney::c PROPERTIES
    IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/@to_library@/libspinney@CMAKE_SHARED_LIBRARY_SUFFIX@"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/@to_headers@")
endif()
]])
  add_custom_command(TARGET spinney_c POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy c_package/spinney.pc c_package/spinneyC.cmake .)
  install(TARGETS spinney_c OPTIONAL)
  install(FILES ${PROJECT_BINARY_DIR}/spinney.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig OPTIONAL)
  install(FILES ${PROJECT_BINARY_DIR}/spinneyC.cmake DESTINATION ${package_dir} OPTIONAL)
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

spinney_join(spinney_compiled training ${spinney_sources}/training.cpp ${spinney_sources}/portfolio.cpp)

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
