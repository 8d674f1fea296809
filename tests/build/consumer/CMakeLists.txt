# A user's project. It fetches spinney from REPOSITORY, or else finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)
set(LIBRARY spinney::spinney CACHE STRING "The target to link")

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(spinney GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(spinney)
else()
  find_package(spinney 1.0 REQUIRED)
endif()

get_target_property(options spinney::spinney INTERFACE_COMPILE_OPTIONS)
get_target_property(definitions spinney::spinney INTERFACE_COMPILE_DEFINITIONS)
if(options OR definitions OR CMAKE_BUILD_TYPE OR TARGET spinney_tests OR TARGET spinney_csv)
  message(FATAL_ERROR "spinney set flags or added programs in a user's project")
endif()

add_executable(consumer trains.cpp serves.cpp)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Werror)
target_link_libraries(consumer PRIVATE ${LIBRARY})

if(LIBRARY STREQUAL spinney::compiled)
  file(WRITE ${PROJECT_BINARY_DIR}/server.cpp [[
#include <array>
#include <span>
double score(const char* path, std::span<const float> row);
int main(int, char** argv) { return score(argv[1], std::array{3.0F, 0.0F}) > 2.9 ? 0 : 1; }
]])
  add_executable(server ${PROJECT_BINARY_DIR}/server.cpp serves.cpp)
  target_link_libraries(server PRIVATE spinney::serving)
endif()
