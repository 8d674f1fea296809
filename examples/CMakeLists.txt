find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# The tests and the benchmarks read their data with this too.
add_library(spinney_csv STATIC
  cli/bytes.cpp cli/columns.cpp cli/csv.cpp cli/csv_parser.cpp cli/data_file.cpp cli/groups.cpp
  cli/libsvm.cpp cli/lines.cpp cli/warnings.cpp)
set_target_properties(spinney_csv PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(spinney_csv PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(spinney_csv SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_compile_definitions(spinney_csv PUBLIC SPINNEY_EXAMPLE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(spinney_csv PUBLIC spinney::compiled PRIVATE ZLIB::ZLIB ${LIBCSV_LIBRARY})

set(training cli/auto.cpp cli/cv.cpp cli/job.cpp cli/model_rows.cpp cli/named_options.cpp cli/refit.cpp
  cli/row_sources.cpp cli/scores.cpp cli/test_files.cpp cli/totals.cpp cli/train.cpp)
set(scoring cli/convert.cpp cli/destination.cpp cli/model_files.cpp cli/output.cpp cli/predict.cpp
  cli/report.cpp cli/shap.cpp cli/signals.cpp)
set(flags cli/flags.cpp cli/option_flags.cpp cli/program.cpp)
add_library(spinney_commands STATIC ${training} ${scoring} ${flags})
spinney_join(spinney_commands training ${training})
spinney_join(spinney_commands scoring ${scoring})
spinney_join(spinney_commands flags ${flags})
target_compile_options(spinney_commands PRIVATE $<$<CONFIG:>:-O1>)  # the long loops are not here
target_compile_definitions(spinney_commands PRIVATE SPINNEY_VERSION="${PROJECT_VERSION}")
target_include_directories(spinney_commands SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(spinney_commands PUBLIC spinney_csv PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(spinney_program cli/main.cpp)
set_target_properties(spinney_program PROPERTIES OUTPUT_NAME spinney)
target_link_libraries(spinney_program PRIVATE spinney_commands)

if(MPI_CXX_FOUND)
  add_executable(spinney_mpi cli/mpi_main.cpp)
  target_link_libraries(spinney_mpi PRIVATE spinney_commands MPI::MPI_CXX)
  add_dependencies(spinney_program spinney_mpi)  # whatever builds the one builds the other
endif()

if(SPINNEY_INSTALL)
  install(TARGETS spinney_program OPTIONAL)
  if(MPI_CXX_FOUND)
    install(TARGETS spinney_mpi OPTIONAL)
  endif()
endif()

foreach(example iris dogs_and_cats titanic noise_importance custom_loss serve)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE spinney::compiled)
endforeach()
foreach(example iris dogs_and_cats titanic custom_loss)
  target_compile_options(${example} PRIVATE $<$<CONFIG:>:-O0>)  # compiling takes longer than running
endforeach()
target_link_libraries(iris PRIVATE spinney_csv)
target_link_libraries(titanic PRIVATE spinney_csv)

if(SPINNEY_PYTHON)
  set(Python_EXECUTABLE ${SPINNEY_PYTHON}/bin/python)
  add_subdirectory(python)
endif()
