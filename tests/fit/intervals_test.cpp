#include <spinney/spinney.hpp>
#include <sstream>

#include "cluster/ranks.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/isas.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

const TrainOptions eagerly{.rounds = 12, .learning_rate = 0.8, .tree = {.min_rows = 3}};

/// It predicts -1, 0 and 1 for any row.
Model constant_quantiles() {
  return Model({.schema = {{{}}}, .link = Link::sorted, .start_scores = {-1, 0, 1}});
}

}  // namespace

TEST_CASE("each of several quantiles is trained as it is alone, and they never cross", "[fit]") {
  Table table = random_table(1, {400});
  if (GENERATE(false, true)) table.options.offsets = table.X.col(0);
  const Dataset data(table.X, table.y, table.options);
  const std::vector levels{0.4, 0.5, 0.6};
  const Model model = train(data, Quantiles(levels), eagerly).model;
  const Eigen::MatrixXd raw = model.predict(table.X, {.raw = true});
  for (int k = 0; k < 3; ++k) {
    const Model alone = train(data, Quantile{levels[k]}, eagerly).model;
    CHECK((raw.col(k) == alone.predict(table.X, {.offsets = 0})));
  }
  const Eigen::ArrayXXd p = model.predict(table.X, {.offsets = 0});
  CHECK((raw.col(0).array() > raw.col(1).array()).any());
  CHECK((p.leftCols(2) <= p.rightCols(2)).all());
  CHECK(model.output_names() ==
        std::vector<std::string>{"quantile_0.4", "quantile_0.5", "quantile_0.6"});
  check_error(ErrorCode::invalid_option, {"above the one before"}, [] {
    return Quantiles{0.5, 0.5};
  });
}

TEST_CASE("the margin is the conformal rank's distance, with a standard error to spare", "[fit]") {
  const auto margin = [](int rows, double level, const Numbers& weights = {}) {
    const Eigen::VectorXd y = Eigen::VectorXd::LinSpaced(rows, 2, rows + 1);  // 1, 2, 3... too high
    const Eigen::MatrixXd X = Eigen::MatrixXd::Zero(rows, 1);
    return calibrate_interval(constant_quantiles(), {X, y, weights}, level)
        .forest()
        .interval->margin;
  };
  CHECK(margin(99, 0.9) == 93);  // 0.9 * 100 + sqrt(99 * 0.09), rounded up
  CHECK(margin(99, 0.9, Eigen::VectorXd::Constant(99, 0.1)) == 93);
  CHECK(margin(9, 0.9) == 9);
  CHECK(margin(5, 0.5, {1, 1, 1, 1, 0}) == 4);
  check_error(ErrorCode::invalid_data, {"too few rows", "needs 9", "as 8"},
              [&] { return margin(8, 0.9); });
  check_error(ErrorCode::invalid_data, {"count as 1"}, [&] { return margin(3, 0.7, {1, 1, 50}); });
  check_error(ErrorCode::invalid_option, {"level"}, [&] { return margin(99, 90); });

  const Eigen::MatrixXd too_wide = Eigen::RowVector3d(-5, 0, 5).replicate(9, 1);
  const Model narrowed =
      calibrate_interval_from_scores(constant_quantiles(), too_wide, Eigen::VectorXd::Ones(9), 0.9);
  CHECK(narrowed.forest().interval == Interval{0.9, -4});
  CHECK(narrowed.predict(Eigen::MatrixXd::Zero(1, 1)).isZero(0));
}

TEST_CASE("an interval holds where its overfitted quantiles do not", "[fit]") {
  const Table table = random_table(2, {5000, 4});
  const auto X = table.X.bottomRows(3000);
  const auto y = table.y.tail(3000);
  const Dataset data(table.X.topRows(2000), table.y.head(2000), table.options);
  TrainOptions options = eagerly;
  options.tree.vector_leaves = GENERATE(false, true);
  const Model quantiles = train(data, interval_loss(0.8), options).model;
  CHECK(evaluate(Coverage{}, quantiles.predict(X), y) < 0.77);

  const Model model = train_interval(data, {0.8}, options).model;
  const Eigen::MatrixXd p = model.predict(X);
  CHECK(evaluate(Coverage{}, p, y) == Approx(0.82).margin(0.035));
  CHECK((p.col(1).array() <= p.col(0).array() && p.col(0).array() <= p.col(2).array()).all());
  CHECK(evaluate(IntervalWidth{}, p, y) == Approx((p.col(2) - p.col(1)).mean()));
  CHECK(model.output_names() == std::vector<std::string>{"prediction", "lower", "upper"});

  const Model calibrated = calibrate_interval(quantiles, {X, y}, 0.8);
  const Eigen::MatrixXd raw = quantiles.predict(X, {.raw = true});
  Eigen::MatrixXd median_first = raw;
  median_first.col(0).swap(median_first.col(1));
  CHECK((calibrated.predict(X, {.raw = true}) == median_first));
  CHECK((calibrated.predict(X).col(0) == quantiles.predict(X).col(1)));
  CHECK((calibrate_interval_from_scores(quantiles, raw, y, 0.8).forest() == calibrated.forest()));
  CHECK((calibrate_interval(calibrated, {X, y}, 0.8).forest() == calibrated.forest()));
}

TEST_CASE("an interval's offsets count as a shift of its labels", "[fit]") {
  Table table = random_table(6, {300});
  const Model plain = train_interval(Dataset(table.X, table.y), {}, {.rounds = 2}).model;
  const Eigen::VectorXd offsets = 64 * table.X.col(1);
  const Eigen::VectorXd y = table.y + offsets;
  const Model moved = train_interval(Dataset(table.X, y, {.offsets = offsets}), {}, {2}).model;
  CHECK(moved.predict(table.X, {.offsets = 0}).isApprox(plain.predict(table.X), 1e-9));
  CHECK(calibrate_interval(moved, {table.X, y, {}, offsets}, 0.8).forest().interval->margin ==
        Approx(calibrate_interval(plain, {table.X, table.y}, 0.8).forest().interval->margin));
  check_error(ErrorCode::invalid_data, {"offsets"}, [&] {
    return calibrate_interval(moved, {table.X, y}, 0.8);
  });
}

TEST_CASE("an interval is served, saved and explained, or else refused by name", "[fit]") {
  Table table = random_table(3, {300});
  const Dataset data(table.X, table.y, table.options);
  const Model model = train_interval(data, {}, eagerly).model;
  const Eigen::MatrixXd p = model.predict(table.X);
  const Eigen::MatrixXd raw = model.predict(table.X, {.raw = true});
  CHECK((model.apply_link(raw) == p && model.predict(sparse_copy(table.X)) == p));
  for (const Isa isa : supported_isas()) CHECK((model.with_isa(isa).predict(table.X) == p));
  const Eigen::RowVectorXd row = table.X.row(7);
  Eigen::RowVector3d out;
  model.predict_row(std::span(row.data(), 10), {out.data(), 3});
  CHECK((out == p.row(7)));
  CHECK((Model::from_bytes(model.to_bytes()).forest() == model.forest()));
  CHECK(shap_values(model, table.X).leftCols(11).rowwise().sum().isApprox(raw.col(0)));
  CHECK(permutation_importance(model, {table.X, table.y}).warnings.empty());

  check_error(ErrorCode::invalid_model, {"LightGBM", "interval"},
              [&] { return model.to_bytes(Format::lightgbm); });
  check_error(ErrorCode::invalid_option, {"interval"}, [&] {
    return audit_gain(model, {table.X, table.y});
  });
  check_error(ErrorCode::invalid_data, {"too few rows", "needs 99", "300 rows"},
              [&] { return train_interval(data, {0.99}); });
  check_error(ErrorCode::invalid_model, {"three quantiles"}, [&] {
    return calibrate_interval(train(data, Quantile{0.5}, eagerly).model, {table.X, table.y}, 0.9);
  });
  Forest broken = model.forest();
  broken.link = Link::identity;
  check_error(ErrorCode::invalid_model, {"interval"}, [&] { return Model(broken); });
  check_error(ErrorCode::invalid_data, {"one offset a row"},
              [&] { return train_interval(Dataset(table.X, table.y, {.offsets = raw})); });
  table.options.start_from = model;
  const Dataset continued(table.X, table.y, table.options);
  check_error(ErrorCode::invalid_option, {"start_from", "interval"},
              [&] { return train(continued, interval_loss(0.9)); });
}

TEST_CASE("an interval and the survival losses resume from a checkpoint", "[fit]") {
  const Table table = random_table(5, {200});
  const Dataset data(table.X, table.y, table.options);
  const Dataset lives(table.X, survival_labels(table.classes(9).array() + 1, table.X.col(4)));
  const int kind = GENERATE(0, 1, 2);
  const auto run = [&](int rounds, const std::string& path) {
    const Monitor monitor{.checkpoint = {path}};
    if (kind == 0) return train_interval(data, {}, {rounds}, monitor).model.to_bytes();
    return train(lives, kind == 1 ? AnyLoss(Aft{}) : Cox{}, {rounds}, monitor).model.to_bytes();
  };
  const TemporaryFolder folder;
  run(2, folder / "saved");
  CHECK((run(5, folder / "saved") == run(5, "")));
}

TEST_CASE("intervals, survival and their metrics have the same bits on any ranks", "[cluster]") {
  const Table table = random_table(4, {300});
  const Eigen::MatrixXd times = survival_labels(table.classes(9).array() + 1, table.X.col(4));
  const auto work = [&](const std::shared_ptr<Cluster>& cluster, bool with_cox) {
    const int ranks = cluster ? cluster->size() : 1;
    const int rank = cluster ? cluster->rank() : 0;
    const auto own = [&](const Eigen::MatrixXd& all) -> Eigen::MatrixXd {
      return all.middleRows(300 * rank / ranks, 300 * (rank + 1) / ranks - 300 * rank / ranks);
    };
    const Execution execution{.threads = 1, .cluster = cluster};
    const Eigen::MatrixXd X = own(table.X);
    const Dataset lives(X, own(times), table.options, execution);
    if (with_cox) (void)train(lives, Cox{}, eagerly, execution);
    const Model aft = train(lives, Aft{AftDistribution::extreme}, eagerly, execution).model;
    const Dataset data(X, own(table.y), table.options, execution);
    const Model interval = train_interval(data, {}, eagerly, {}, execution).model;
    std::ostringstream bytes;
    aft.save(bytes);
    interval.save(bytes);
    const auto measure = [&](const Metric& metric, const Eigen::MatrixXd& labels) {
      return evaluate(metric, aft.predict(X) / 10, own(labels), {}, {}, execution);
    };
    return detail::concat(bytes.str(), measure(Concordance(SurvivalScore::time), times),
                          measure(RSquared{}, table.y), measure(F1{}, table.classes(2)));
  };
  const std::string alone = work(nullptr, false);
  for (const std::string& got : on_ranks(3, [&](const auto& all) { return work(all, false); }))
    CHECK((got == alone));
  if (count_ranks(2) == 1) return;
  for (const std::string& got : on_ranks(2, [&](const auto& all) { return work(all, true); }))
    check_contains(got, {"cox", "across ranks"});
}

}  // namespace test
