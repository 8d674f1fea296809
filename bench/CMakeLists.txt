find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(bench_data STATIC generate.cpp load.cpp real_tables.cpp)
set_target_properties(bench_data PROPERTIES UNITY_BUILD ON)
target_link_libraries(bench_data PUBLIC spinney_csv benchmark::benchmark PRIVATE ZLIB::ZLIB)

add_executable(bench_kernels kernels.cpp)
target_link_libraries(bench_kernels PRIVATE bench_data)

add_executable(bench_one_fit EXCLUDE_FROM_ALL one_fit.cpp)
target_link_libraries(bench_one_fit PRIVATE bench_data)

add_executable(bench_time_model EXCLUDE_FROM_ALL time_model.cpp)
target_link_libraries(bench_time_model PRIVATE spinney_csv benchmark::benchmark)

set(suites
  growth_suite.cpp memory_suite.cpp fast_suite.cpp serving_suite.cpp speed_suite.cpp
  threads_suite.cpp)
add_executable(bench_workloads main.cpp ${suites} accuracy_suite.cpp intervals_suite.cpp shap_suite.cpp
  c_suite.cpp spinney_contender.cpp spinney_server.cpp lightgbm_contender.cpp xgboost_contender.cpp)
spinney_join(bench_workloads suites main.cpp ${suites})
spinney_join(bench_workloads training accuracy_suite.cpp intervals_suite.cpp spinney_contender.cpp)
target_sources(bench_workloads PRIVATE converged_suite.cpp vector_suite.cpp)
spinney_join(bench_workloads training converged_suite.cpp vector_suite.cpp)
spinney_join(bench_workloads serving shap_suite.cpp spinney_server.cpp c_suite.cpp)
target_link_libraries(bench_workloads PRIVATE bench_data spinney::c CLI11::CLI11
  nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

if(MPI_CXX_FOUND)
  target_sources(bench_workloads PRIVATE ranks_suite.cpp)
  spinney_join(bench_workloads training ranks_suite.cpp)
  target_compile_definitions(bench_workloads PRIVATE SPINNEY_HAVE_MPI)
  target_link_libraries(bench_workloads PRIVATE MPI::MPI_CXX)
endif()

set(SPINNEY_PEERS "${PROJECT_BINARY_DIR}/peers" CACHE PATH "A prefix with LightGBM and XGBoost")

function(link_peer name header library)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${SPINNEY_PEERS}/include)
  find_library(${name}_LIBRARY ${library} HINTS ${SPINNEY_PEERS}/lib)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_compile_definitions(bench_workloads PRIVATE SPINNEY_HAVE_${name})
    target_include_directories(bench_workloads SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    # A peer brings its own, newer runtime libraries, which the loader is to find beside it.
    cmake_path(GET ${name}_LIBRARY PARENT_PATH folder)
    target_link_libraries(bench_workloads PRIVATE
      -L${folder} -l${library} -Wl,-rpath,${folder} -Wl,--allow-shlib-undefined)
  else()
    message(NOTICE "${name} was not found, so the benchmarks will run without it.")
  endif()
endfunction()

link_peer(LIGHTGBM LightGBM/c_api.h _lightgbm)
link_peer(XGBOOST xgboost/c_api.h xgboost)
