#include <spinney/base/math/random.hpp>
#include <spinney/spinney.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("iris: the importances that are sums over splits", "[explain]") {
  const Model model = Iris().fit().model;
  const Importance splits = split_count_importance(model);
  CHECK((splits.overall == std::vector<double>{0, 0, 4, 2}));
  CHECK((splits.by_output[1] == std::vector<double>{0, 0, 2, 0}));
  CHECK(total_gain_importance(model).by_output[0][3] == to_decimals(6.6186, 4));
  CHECK(mean_gain_importance(model).overall[2] == to_decimals(87.105 / 4, 3));
  CHECK(mean_gain_importance(model).overall[0] == 0);
  CHECK(total_cover_importance(model).by_output[0][2] == to_decimals(8.19 + 20.16, 5));
  CHECK(mean_cover_importance(model).overall[3] ==
        to_decimals((19.591112 + 11.342223 + 3.182519 + 8.389750) / 2, 5));
}

TEST_CASE("gain favours many-valued noise, and the held-out measures do not", "[explain]") {
  Random random(1);
  Eigen::MatrixXd X(4000, 4);  // a signal, two columns of noise and a constant
  Eigen::VectorXd y(X.rows());
  for (int i = 0; i < X.rows(); ++i) {
    X.row(i) << random.below(2), random.unit(), random.below(2), 1;
    y[i] = random.chance(0.4 + 0.2 * X(i, 0)) ? 1 : 0;
  }
  const Model model = train(Dataset(X.topRows(2000), y.head(2000)), BinaryLogLoss{}).model;
  const LabelledRows held_out{X.bottomRows(2000), y.tail(2000)};
  const auto gain = total_gain_importance(model).overall;
  CHECK(gain[1] > gain[0]);
  const auto realised = realised_importance(audit_gain(model, held_out)).overall;
  CHECK(realised[0] > 0);
  CHECK(realised[1] < 0);
  const PermutationImportance shuffled = permutation_importance(model, held_out, {.repeats = 20});
  CHECK(shuffled.metric == "log loss");
  CHECK(shuffled.overall[0].mean > 3 * shuffled.overall[0].deviation);
  CHECK(shuffled.overall[1].mean < 3 * shuffled.overall[1].deviation);
  CHECK(shuffled.overall[3].mean == 0);

  const double share = y.tail(2000).mean();
  CHECK((1 - share) * shuffled.by_class[0][0].mean + share * shuffled.by_class[1][0].mean ==
        to_decimals(shuffled.overall[0].mean, 12));
  const PermutationImportance by_auc = permutation_importance(model, held_out, {.metric = Auc{}});
  CHECK(by_auc.overall[0].mean > 0);
  CHECK(by_auc.by_class.empty());
}

TEST_CASE("permutation importance follows its seed alone", "[explain]") {
  const Table table = random_table(4, {.rows = 1500});
  const Model model = train(Dataset(table.X, table.y), SquaredError{}, {.rounds = 10}).model;
  const auto found = [&](const MatrixView& X, std::uint64_t seed, int threads) {
    return permutation_importance(model, {X, table.y}, {.repeats = 2, .seed = seed}, {threads})
        .overall[0];
  };
  const Worsening first = found(table.X, 7, 1);
  CHECK(found(sparse_copy(table.X), 7, 3).mean == first.mean);
  CHECK(found(table.X, 8, 1).mean != first.mean);

  Eigen::Array2d rises;
  for (const std::uint64_t repeat : {0, 1}) {
    Eigen::MatrixXd X = table.X;
    const auto column = detail::shuffled({X.col(0).begin(), X.col(0).end()},
                                         {7, detail::Purpose::shuffle, repeat << 32});
    CHECK(std::is_permutation(column.begin(), column.end(), X.col(0).begin()));
    std::ranges::copy(column, X.col(0).begin());
    rises[static_cast<int>(repeat)] = evaluate(Rmse{}, model.predict(X), table.y) -
                                      evaluate(Rmse{}, model.predict(table.X), table.y);
  }
  CHECK(first.mean == to_decimals(rises.mean(), 14));
  CHECK(first.deviation == to_decimals(std::abs(rises[0] - rises[1]) / std::sqrt(2), 14));
}

TEST_CASE("partial dependence is the mean prediction with one column set", "[explain]") {
  const Table table = random_table(6, {.rows = 700});
  const Model model =
      train(Dataset(table.X, table.classes(3), table.options), Softmax{3}, {.rounds = 5}).model;
  for (const auto& [feature, points] : {std::pair{3, 5}, {1, 4}, {2, 5}}) {
    const PartialDependence found = partial_dependence(model, table.X, feature, {.points = 5});
    REQUIRE(std::ssize(found.values) == points);
    CHECK(std::ranges::is_sorted(found.values));
    Eigen::MatrixXd X = table.X;
    X.col(feature).setConstant(found.values[2]);
    CHECK(found.means[1][2] == to_decimals(model.predict(X).col(1).mean(), 13));
  }
  check_error(ErrorCode::invalid_option, {"feature", "10"},
              [&] { return partial_dependence(model, table.X, 10); });
}

}  // namespace test
