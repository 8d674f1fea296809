find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Each folder is a tag and a test. The folders of a group are compiled as one file. The second group
# takes as long as the other two, so two cores finish together, and only the third compiles the
# readers of JSON.
set(explaining_folders base explain metric property table)
set(training_folders auto cluster core fit policy serve)
set(parts_folders c compatibility examples fuzz io loss model peers)

add_library(test_support OBJECT support/heap.cpp support/main.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC CATCH_CONFIG_FAST_COMPILE
  $<$<CONFIG:Sanitized>:SPINNEY_SANITIZED> SPINNEY_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
  SPINNEY_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE -O0)  # Catch2 itself compiles far sooner
target_link_libraries(test_support PUBLIC spinney::compiled
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)

add_executable(spinney_tests)
foreach(group explaining training parts)
  list(TRANSFORM ${group}_folders APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  if(group STREQUAL parts)
    list(APPEND sources fuzz/targets.cpp)
  endif()
  target_sources(spinney_tests PRIVATE ${sources})
  spinney_join(spinney_tests ${group} ${sources})
endforeach()
target_compile_definitions(spinney_tests PRIVATE SPINNEY_PROGRAM="$<TARGET_FILE:spinney_program>"
  SPINNEY_VERSION="${PROJECT_VERSION}")
target_include_directories(spinney_tests SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(spinney_tests PRIVATE test_support spinney_csv nlohmann_json::nlohmann_json)
target_compile_options(spinney_tests PRIVATE $<$<CONFIG:>:-Og>)  # compiling takes longer than running

foreach(folder ${training_folders} ${explaining_folders} ${parts_folders})
  add_test(NAME ${folder} COMMAND spinney_tests [${folder}] --warn NoAssertions)
  set_tests_properties(${folder} PROPERTIES LABELS unit)
endforeach()
set_tests_properties(core fit cluster serve property PROPERTIES COST 10)  # started first
foreach(check includes_one_way one_owner)
  add_test(NAME ${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build/${check})
endforeach()

add_test(NAME wrong_members
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build/wrong_members ${CMAKE_CXX_COMPILER})

# These two are slow to compile, so only CI builds and runs them. The second is a user's two files
# with the headers alone.
add_executable(whole_api compatibility/whole_api.cpp)
target_compile_options(whole_api PRIVATE -O0)
target_link_libraries(whole_api PRIVATE spinney::compiled nlohmann_json::nlohmann_json)
add_executable(header_only build/consumer/trains.cpp build/consumer/serves.cpp)
target_compile_options(header_only PRIVATE -O0)
target_link_libraries(header_only PRIVATE spinney::spinney)

add_executable(write_exports c/write_exports.cpp)
target_include_directories(write_exports PRIVATE .)
target_compile_options(write_exports PRIVATE -O0)
target_link_libraries(write_exports PRIVATE spinney::serving)
add_test(NAME exports_to_c COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/c/check_exports
  $<TARGET_FILE:write_exports> cc -- ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/version2/derived.spinney
  ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/version3/formulas.spinney)

foreach(version 1 2)
  add_test(NAME version${version}_flags
    COMMAND ./has_flags $<TARGET_FILE:spinney_program> version${version}_flags.txt
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/compatibility)
endforeach()
foreach(check commands_1_1 resumes_1_1 stored_by_the_program)
  add_test(NAME ${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/${check} $<TARGET_FILE:spinney_program>)
endforeach()
add_test(NAME frozen_files
  COMMAND sha256sum --check --quiet stored.sha256
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/compatibility)

# The code in the README and the docs must compile, and that of release 1.1's docs must also run.
# CI builds both with all the other targets.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT docs_code.cpp DEPENDS ${pages} docs/extract.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUT=docs_code.cpp -DHAVE_MPI=${MPI_CXX_FOUND}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.cmake)
add_library(docs_code OBJECT docs_code.cpp)
add_executable(docs_1_1 docs/run_docs_1_1.cpp)
foreach(target docs_code docs_1_1)
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE -O0 -Wno-shadow -Wno-unused)
  target_link_libraries(${target} PRIVATE spinney::compiled)
endforeach()

if(MPI_CXX_FOUND)
  foreach(target spinney_tests whole_api docs_code)
    target_compile_definitions(${target} PRIVATE SPINNEY_HAVE_MPI)
    target_link_libraries(${target} PRIVATE MPI::MPI_CXX)
  endforeach()
endif()

add_custom_target(unit_tests DEPENDS spinney_tests spinney_program)
add_custom_target(all_tests DEPENDS spinney_tests spinney_program write_exports)

if(SPINNEY_FUZZ)
  add_subdirectory(fuzz)
endif()
