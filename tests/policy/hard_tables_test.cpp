// Small tables with a known answer, on which boosting's usual rules learn nothing or the wrong
// thing.

#include <cmath>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

using Values = std::vector<double>;

/// `rows` values that go round `cycle`.
Eigen::VectorXd in_turn(int rows, const Values& cycle) {
  Eigen::VectorXd values(rows);
  for (int i = 0; i < rows; ++i) values[i] = cycle[i % cycle.size()];
  return values;
}

/// One feature that numbers the groups, which come in turn.
struct Groups {
  Groups(int rows, const Values& labels, DatasetOptions given = {})
      : x(rows), y(in_turn(rows, labels)), options(std::move(given)) {
    for (int i = 0; i < rows; ++i) x[i] = i % static_cast<int>(labels.size());
  }

  [[nodiscard]] Fit fit(const AnyLoss& loss, const TrainOptions& training = {}) const {
    return train(Dataset(x, y, options), loss, training);
  }

  /// And that nothing is warned of.
  void check(const AnyLoss& loss, const Values& expected, double margin,
             const TrainOptions& training = {}) const {
    CAPTURE(loss.name(), expected);
    const Fit result = fit(loss, training);
    const Eigen::MatrixXd predictions =
        result.model.predict(x.head(std::ssize(expected)), {.offsets = 0});
    for (int i = 0; i < predictions.rows(); ++i) {
      CHECK(predictions(i) == Approx(expected[i]).margin(margin));
    }
    CHECK(result.warnings.empty());
  }

  Eigen::VectorXd x;
  Eigen::VectorXd y;
  DatasetOptions options;
};

void check_warns(const Fit& fit, WarningCode code, const std::vector<std::string>& words) {
  const auto warning = std::ranges::find(fit.warnings, code, &Warning::code);
  REQUIRE(warning != fit.warnings.end());
  INFO(warning->message);
  for (const std::string& word : words) CHECK(warning->message.find(word) != std::string::npos);
}

}  // namespace

TEST_CASE("rows that sit at their labels hide no others from a quantile", "[policy]") {
  Groups tied(200, {0, 0});
  tied.y = in_turn(200, {1, 5, 2, 5});
  for (const double level : {0.9, 0.75}) tied.check(Quantile{level}, {2, 5}, 0.01);
  tied.y = -tied.y;
  tied.check(Quantile{0.1}, {-2, -5}, 0.01);

  const Values ratings{1, 2, 2, 3, 4, 5};
  for (const double level : {0.05, 0.5, 0.95})
    Groups(240, ratings).check(Quantile{level}, ratings, 0.01);
  const Values counts{0, 0, 0, 0, 1, 1, 7};
  Groups(210, counts).check(AbsoluteError{}, counts, 0.01);
}

TEST_CASE("with offsets, training starts from the best constant", "[policy]") {
  const Groups high(200, {1000, 1010}, {.offsets = Eigen::VectorXd::Zero(200)});
  high.check(SquaredError{}, {1001.8, 1008.2}, 0.05, {.rounds = 10});
  high.check(Gamma{}, {1000, 1010}, 0.01);
  high.check(Huber{}, {1000, 1010}, 0.01);

  const Eigen::VectorXd offsets = in_turn(200, {-3, 0, 1, 2, 4});
  const Groups counts(200, {0, 1, 1, 6}, {.offsets = offsets});
  const double rate = counts.y.sum() / offsets.array().exp().sum();
  counts.check(Poisson{}, {rate}, 0, {.rounds = 0});
  counts.check(Quantile{0.99}, {9}, 0, {.rounds = 0});
}

TEST_CASE("the Huber loss ignores an outlier, and reaches labels far beyond delta", "[policy]") {
  Groups outlier(200, {0, 10});
  outlier.y[0] = 1e6;
  outlier.check(Huber{}, {0, 10}, 0.1);
  const Fit far = Groups(200, {1e5, 2e5}).fit(Huber{});
  CHECK(far.model.predict(outlier.x)(0) == Approx(1e5).epsilon(1e-4));
  CHECK(far.model.predict(outlier.x)(1) == Approx(2e5).epsilon(1e-4));
  check_warns(far, WarningCode::small_delta, {"`delta`"});
  Groups(200, {0, 100}).check(Huber{}, {49.5, 50.5}, 0, {.rounds = 1, .tree = {.max_step = 5}});
}

TEST_CASE("small weights and small rates fit as well as the same in other units", "[policy]") {
  for (const double s : {1e-3, 1e-6, 1e-12}) {
    Groups(1000, {0, 1}, {.weights = in_turn(1000, {s})}).check(BinaryLogLoss{}, {0, 1}, 0.001);
    Groups(1000, {s, 3 * s}).check(Poisson{}, {s, 3 * s}, 0.01 * s);
    Groups(1000, {s, 3 * s}).check(Tweedie{}, {s, 3 * s}, 0.01 * s);
  }
  const Groups light(1000, {0, 1}, {.weights = in_turn(1000, {0x1p-10})});
  CHECK(light.fit(BinaryLogLoss{}).model.origin().l2 == 0x1p-10);
  check_warns(light.fit(BinaryLogLoss{}, {.tree = {.l2 = 2}}), WarningCode::outweighed_hessians,
              {"`tree.l2` is 2", "0.00024414062 would do"});
  check_warns(light.fit(BinaryLogLoss{}, {.tree = {.min_hessian = 1}}), WarningCode::no_split,
              {"`tree.min_hessian`"});
}

TEST_CASE("a category is split off wherever a flag for it would be", "[policy]") {
  for (const Values& labels : {Values{0, 10, 0, 10, 0, 10}, Values{10, 0, 0, 0}}) {
    Groups(180, labels, {.categorical = {0}}).check(SquaredError{}, labels, 0.1);
  }
}

TEST_CASE("a warning names the limit that stops a split", "[policy]") {
  const auto code = WarningCode::no_split;
  check_warns(Groups(2, {0, 10}, {.weights = {5000, 5000}}).fit(SquaredError{}), code,
              {"2 rows", "`tree.min_rows`", "`min_rows_per_bin`"});
  check_warns(Groups(4, {1, 2}, {.group_sizes = {2, 2}}).fit(LambdaMart{}), code,
              {"`tree.min_rows`"});
  check_warns(Groups(100, {3, 3}).fit(SquaredError{}), code, {"nothing to learn"});
  check_warns(Groups(100, {0, 1}).fit(SquaredError{}, {.tree = {.min_gain = 99}}), code,
              {"`tree.min_gain`"});

  const Groups groups(100, {0, 1});
  Eigen::MatrixXd X(100, 3);
  X << groups.x, Eigen::VectorXd::Zero(100), Eigen::VectorXd::Zero(100);
  X.col(2).head(19).setOnes();
  const Fit fit =
      train(Dataset(X, groups.y, {.feature_names = {"x", "flat", "rare"}}), SquaredError{});
  CHECK(fit.warnings.size() == 1);
  check_warns(fit, WarningCode::unsplittable_column, {"(rare)", "`tree.min_rows`"});

  check_warns(Groups(500, Values(100), {.categorical = {0}}).fit(SquaredError{}, {.rounds = 1}),
              WarningCode::unsplittable_column, {"each category", "`tree.categorical.smoothing`"});

  Groups many(50'000, Values(1000), {.categorical = {0}, .max_bins = 255});
  check_warns(many.fit(SquaredError{}, {.rounds = 1}), WarningCode::unbinned_categories,
              {"10 categories", "`max_bins` to 1001"});
  many.options.max_bins = 1001;
  CHECK(many.fit(SquaredError{}, {.rounds = 0}).warnings.empty());
}

TEST_CASE("light rows are learned beside heavy ones, or a warning counts them", "[policy]") {
  constexpr int rows = 30'000;
  Groups groups(rows, {1, 2, 3}, {.weights = in_turn(rows, {0x1p-7, 0x1p-7, 1e9})});
  groups.check(SquaredError{}, {1, 2, 3}, 0.001);

  // Noise makes the heavy rows' g large too.
  groups.y += in_turn(rows, {0, 0, 1e3, 0, 0, -1e3});
  const TrainOptions once{.rounds = 1, .learning_rate = 1, .tree = {.min_hessian = 0, .l2 = 0}};
  const Dataset data(groups.x, groups.y, groups.options);
  const Forest forest = forest_of(data, SquaredError{}, once, {.threads = 1});
  CHECK((forest == forest_of(data, SquaredError{}, once, {.threads = 3})));
  for (int i = 0; i < 2; ++i) {
    const Leaf& leaf = forest.trees[0].leaves[forest.trees[0].leaf_of(groups.x.row(i))];
    CHECK(leaf.hessian == rows * 0x1p-7 / 3);
    CHECK(leaf.value == Approx(i + 1).epsilon(1e-6));
  }

  groups.options.weights = in_turn(rows, {1e-9, 1e-9, 1e9});
  check_warns(groups.fit(SquaredError{}, {.rounds = 1}), WarningCode::unresolved_rows,
              {"20000 rows"});
}

TEST_CASE("under a log link, small means are told from large ones", "[policy]") {
  const TrainOptions longer{.rounds = 400};
  for (const AnyLoss& loss : std::vector<AnyLoss>{Gamma{}, Poisson{}, Tweedie{}}) {
    Groups(200, {1, 1000}).check(loss, {1, 1000}, 0.01, longer);
    if (loss.accepts(0)) Groups(210, {0, 1, 1000}).check(loss, {0, 1, 1000}, 0.01, longer);
  }
  const Fit guarded = Groups(200, {1, 1000}).fit(Gamma{}, {.tree = {.min_rows_by_hessian = true}});
  check_warns(guarded, WarningCode::no_split, {"`tree.min_rows_by_hessian`"});
}

}  // namespace test
