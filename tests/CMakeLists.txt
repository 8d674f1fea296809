find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(part_tests
  core/cpu_test.cpp core/math_test.cpp core/sums_test.cpp core/workers_test.cpp
  loss/lambda_mart_test.cpp loss/loss_test.cpp metric/metric_test.cpp metric/ranking_test.cpp
  grow/leaf_solver_test.cpp grow/split_finder_test.cpp grow/row_gradients_test.cpp
  data/binning_test.cpp
  predict/engines_test.cpp predict/model_test.cpp
  format/lightgbm_test.cpp format/native_test.cpp format/saving_test.cpp format/xgboost_test.cpp
  peers/stored_models_test.cpp
  examples/csv_test.cpp examples/formats_test.cpp examples/modelling_test.cpp
  examples/program_test.cpp)
set(training_tests
  data/dataset_test.cpp data/sources_test.cpp
  grow/grower_test.cpp grow/histogram_test.cpp grow/route_test.cpp grow/screen_test.cpp
  boost/bad_input_test.cpp boost/booster_test.cpp boost/categories_test.cpp
  boost/checkpoint_test.cpp boost/constraints_test.cpp boost/continue_test.cpp
  boost/cross_validation_test.cpp boost/losses_test.cpp boost/ranking_test.cpp
  boost/degenerate_test.cpp boost/memory_test.cpp boost/same_bits_test.cpp
  boost/sampling_test.cpp boost/train_test.cpp boost/worked_examples_test.cpp
  format/stored_model_test.cpp)
set(explain_tests
  explain/audit_test.cpp explain/concurrent_test.cpp explain/importance_test.cpp
  explain/impurity_test.cpp explain/pictures_test.cpp explain/shap_test.cpp
  peers/stored_explanations_test.cpp)

set(cluster_tests cluster/errors_test.cpp cluster/same_model_test.cpp)

add_library(test_support OBJECT support/heap.cpp support/main.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC
  SPINNEY_CATCH_MAJOR=${Catch2_VERSION_MAJOR} SPINNEY_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE -O0)  # Catch2 itself compiles far sooner
target_link_libraries(test_support PUBLIC spinney::spinney
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)

add_executable(spinney_tests ${explain_tests} ${training_tests} ${cluster_tests} ${part_tests})
spinney_join(spinney_tests explaining ${explain_tests})
spinney_join(spinney_tests training ${training_tests} ${cluster_tests})
spinney_join(spinney_tests parts ${part_tests})
target_compile_definitions(spinney_tests PRIVATE SPINNEY_PROGRAM="$<TARGET_FILE:spinney_program>")
target_link_libraries(spinney_tests PRIVATE test_support spinney_csv nlohmann_json::nlohmann_json)
target_compile_options(spinney_tests PRIVATE $<$<CONFIG:>:-O1>)  # compiling takes longer than running
add_dependencies(spinney_tests spinney_program)
if(MPI_CXX_FOUND)
  target_compile_definitions(spinney_tests PRIVATE SPINNEY_HAVE_MPI)
  target_link_libraries(spinney_tests PRIVATE MPI::MPI_CXX)
endif()

add_executable(spinney_thread_tests EXCLUDE_FROM_ALL
  boost/same_bits_test.cpp explain/concurrent_test.cpp predict/model_test.cpp)
target_link_libraries(spinney_thread_tests PRIVATE test_support)
set_target_properties(spinney_thread_tests PROPERTIES UNITY_BUILD ON)

foreach(folder core loss metric data grow boost cluster predict format explain peers examples)
  add_test(NAME ${folder} COMMAND spinney_tests [${folder}] --warn NoAssertions)
endforeach()
