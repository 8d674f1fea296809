# A user's project. WAY says how it gets spinney.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(WAY STREQUAL find_package)
  find_package(spinney 0.1 REQUIRED)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${SPINNEY_ROOT_DIR} spinney)
else()
  include(FetchContent)
  FetchContent_Declare(spinney URL ${SPINNEY_ARCHIVE} DOWNLOAD_NO_PROGRESS ON)
  FetchContent_MakeAvailable(spinney)
endif()

get_target_property(options spinney::spinney INTERFACE_COMPILE_OPTIONS)
get_target_property(definitions spinney::spinney INTERFACE_COMPILE_DEFINITIONS)
if(options OR definitions OR CMAKE_BUILD_TYPE OR TARGET spinney_tests OR TARGET spinney_csv)
  message(FATAL_ERROR "spinney set flags or added targets in a user's project")
endif()

add_executable(consumer main.cpp load.cpp)
target_include_directories(consumer PRIVATE ../..)
target_link_libraries(consumer PRIVATE spinney::spinney)
