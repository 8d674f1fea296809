#include <spinney/spinney.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("options are set by name, and a bad name or value changes nothing", "[policy]") {
  TrainOptions options;
  for (const auto& [name, text] : {std::pair{"tree.max_leaves", "63"},
                                   {"learning_rate", "5e-2"},
                                   {"tree.growth", "depth_wise"},
                                   {"tree.min_rows_by_hessian", "false"},
                                   {"sampling.method", "uniform"},
                                   {"classes.weights", "1,2.5"},
                                   {"constraints.interactions", "0,1;2"}}) {
    set_option(options, name, text);
  }
  for (const auto& bad : {std::pair{"tree.max_leaves", "1"},
                          {"tree.max_leaves", "2.5"},
                          {"tree.growth", "wide"},
                          {"classes.weights", "3,x"},
                          {"leaves", "4"}}) {
    check_error(ErrorCode::invalid_option, {bad.first},
                [&] { set_option(options, bad.first, bad.second); });
  }
  CHECK((options.tree.max_leaves == 63 && options.learning_rate == 0.05));
  CHECK((options.tree.growth == Growth::depth_wise && options.tree.min_rows_by_hessian == false));
  CHECK(options.sampling.method == RowSampling::uniform);
  CHECK((options.classes.weights == std::vector{1.0, 2.5}));
  CHECK((options.constraints.interactions == std::vector<std::vector<int>>{{0, 1}, {2}}));
}

TEST_CASE("every option is in the manual, and each that shapes a tree is in the digest",
          "[policy]") {
  const std::string manual = read_file(SPINNEY_TEST_FOLDER "/../docs/options.md");
  const TrainOptions defaults;
  for_each_option(defaults, [&]<class Value>(const OptionInfo& info, const Value&) {
    INFO(info.name);
    CHECK(manual.find("`" + std::string(info.name) + "`") != std::string::npos);
    TrainOptions changed;
    set_option(changed, info.name,
               std::is_same_v<Value, Growth>            ? "depth_wise"
               : std::is_same_v<Value, RowSampling>     ? "uniform"
               : info.range == OptionInfo::Range::any   ? "1"
               : info.range == OptionInfo::Range::share ? "0.5"
                                                        : "7");
    CHECK((detail::digest_of(changed).value == detail::digest_of(defaults).value) ==
          !info.shapes_trees);
  });
}

}  // namespace test
