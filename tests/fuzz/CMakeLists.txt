# Header-only, since that compiles just the parts that the targets reach.
get_target_property(reader_sources spinney_csv SOURCES)
list(TRANSFORM reader_sources PREPEND ${PROJECT_SOURCE_DIR}/examples/)
add_library(fuzz_readers STATIC ${reader_sources} targets.cpp)
set_target_properties(fuzz_readers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
target_include_directories(fuzz_readers PUBLIC .. ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(fuzz_readers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(fuzz_readers PUBLIC spinney::spinney nlohmann_json::nlohmann_json z csv)

foreach(target spinney_model lightgbm_model xgboost_model catboost_model libsvm_rows named_values)
  add_executable(fuzz_${target} entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE SPINNEY_FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE fuzz_readers -fsanitize=fuzzer)
endforeach()
