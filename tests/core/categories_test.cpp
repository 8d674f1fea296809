#include <array>

#include "support/catch.hpp"
#include "support/heap.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("categories are learned at any code, and unseen ones go with the missing", "[core]") {
  constexpr std::array<double, 7> codes{0, 31, 32, 63, 64, max_category_code, math::nan};
  Eigen::VectorXd x(1400);
  Eigen::VectorXd y(1400);
  for (int i = 0; i < x.size(); ++i) {
    x[i] = codes[i % 7];
    y[i] = i % 7 % 2;
  }
  const Model model =
      train(Dataset(x, y, {.categorical = {0}}), BinaryLogLoss{}, {.rounds = 20}).model;
  CHECK((model.predict_class(x).cast<double>() == y));
  const Eigen::MatrixXd others =
      model.predict(Eigen::VectorXd{{math::nan, 5, 65, -1, 30.5, 2e9, 3e9, math::infinity}});
  CHECK((others.array() == others(0)).all());
  CHECK((model.predict(Eigen::VectorXd{{31.5, -0.5}}) == model.predict(Eigen::VectorXd{{31, 0}})));
}

TEST_CASE("a value that is no category code is refused before training", "[core]") {
  const double bad = GENERATE(2e9, 3e9, -1.0, 2.5, math::infinity);
  const Eigen::MatrixXd good{{1, 0}, {2, 1}, {3, 1}};
  Eigen::MatrixXd X = good;
  X(2, 1) = bad;
  const DatasetOptions options{.categorical = {1}, .feature_names = {"size", "colour"}};
  const auto check = [](const auto& make) {
    check_error(ErrorCode::invalid_data, {"row 2", "column 1 (colour)", "16777215"}, make);
  };
  check([&] { return Dataset(X, {0, 1, 0}, options); });
  check([&] { return Dataset(sparse_copy(X), {0, 1, 0}, options); });
  check([&] { return Dataset(good, {0, 1, 0}, options).with_rows(X, {0, 1, 0}); });
}

TEST_CASE("a code with no label in the dictionary is refused", "[core]") {
  check_error(ErrorCode::invalid_data, {"row 1", "from 0 to 1"}, [] {
    return Dataset(Eigen::Vector2d{1, 2}, {0, 1}, {.categories = {{0, {"red", "blue"}}}});
  });
}

TEST_CASE("memory follows the number of codes, not their size", "[core]") {
  constexpr int codes = 50'000;
  const auto peak_with_spacing = [](int spacing) {
    Eigen::VectorXd x(4 * codes);
    Eigen::VectorXd y(x.size());
    for (int i = 0; i < x.size(); ++i) {
      x[i] = i % codes * spacing;
      y[i] = i % codes % 2;
    }
    const HeapWatch heap;
    const Dataset data(x, y, {.categorical = {0}}, {.threads = 1});
    const TrainOptions options{.rounds = 2,
                               .tree = {.max_leaves = 4, .categorical = {.smoothing = 1}}};
    CHECK(forest_of(data, BinaryLogLoss{}, options, {.threads = 1}).trees[0].leaves.size() == 4);
    return heap.peak_bytes();
  };
  const std::int64_t small_codes = peak_with_spacing(1);
  CHECK(small_codes < 30 << 20);
  CHECK(peak_with_spacing(300) <= small_codes + 4096);
}

}  // namespace test
