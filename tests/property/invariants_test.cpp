// Changes to a table that must not change what is learned from it.

#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

struct Setting {
  AnyLoss loss;
  Eigen::MatrixXd y;
};

std::vector<Setting> tasks_on(const Table& table) {
  const Eigen::VectorXd counts = table.classes(6);
  return {{SquaredError{}, table.y},
          {AbsoluteError{}, table.y},
          {Quantile{0.8}, counts},
          {Huber{0.5}, table.y},
          {Poisson{}, counts},
          {Gamma{}, counts.array() + 0.5},
          {Tweedie{}, counts},
          {BinaryLogLoss{}, table.classes(2)},
          {Softmax{3}, table.classes(3)},
          {OneAgainstAll{3}, table.classes(3)},
          {MultiTarget{2, Huber{2}}, table.y * Eigen::RowVector2d{1, -3}}};
}

const TrainOptions briefly{.rounds = 4, .learning_rate = 0.5, .tree = {.max_leaves = 6}};

Eigen::MatrixXd raw_scores(const Table& table, const Setting& task,
                           const TrainOptions& options = briefly) {
  const Dataset data(table.X, task.y, table.options);
  return train(data, task.loss, options).model.predict(table.X, {.raw = true});
}

double distance(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  return (a - b).cwiseAbs().maxCoeff();
}

template <class Check>
void on_every_task(const Check& check) {
  for (int seed = 0; seed < trials(3); ++seed) {
    const Table table = random_table(seed, {400});
    for (const Setting& task : tasks_on(table)) {
      CAPTURE(seed, task.loss.name());
      check(table, task);
    }
  }
}

}  // namespace

TEST_CASE("scaling all weights down changes no score", "[property]") {
  on_every_task([](Table table, const Setting& task) {
    table.options.weights = Eigen::VectorXd::Constant(400, 0x1p-10);
    const Eigen::MatrixXd scores = raw_scores(table, task);
    table.options.weights = Eigen::VectorXd::Constant(400, 0x1p-60);
    REQUIRE((raw_scores(table, task) == scores));
    // Under a log link, the unit is that of the labels too.
    table.options.weights = {};
    if (task.loss.link() != Link::exp) REQUIRE((raw_scores(table, task) == scores));
  });
}

TEST_CASE("scaling all labels scales the predictions", "[property]") {
  on_every_task([](const Table& table, const Setting& task) {
    const auto scaled = [&](double s) { return raw_scores(table, {task.loss, task.y * s}); };
    if (task.loss.link() == Link::exp) {
      REQUIRE(distance(scaled(0x1p-20), scaled(0x1p-40).array() + std::log(0x1p20)) < 1e-5);
    } else if (task.loss.link() == Link::identity && !task.loss.name().starts_with("huber")) {
      REQUIRE((scaled(0x1p-40) == scaled(0x1p40) * 0x1p-80));
    }
  });
}

TEST_CASE("offsets of 0 change nothing, and a shift of all offsets is undone", "[property]") {
  on_every_task([](Table table, const Setting& task) {
    const Eigen::MatrixXd plain = raw_scores(table, task);
    table.options.offsets = Eigen::VectorXd::Zero(400);
    REQUIRE((raw_scores(table, task) == plain));

    Eigen::MatrixXd offsets(400, task.loss.outputs());
    Random random(1);
    for (double& offset : offsets.reshaped()) offset = 2 * random.signed_unit();
    table.options.offsets = offsets;
    const Eigen::MatrixXd scores = raw_scores(table, task);
    Booster booster(Dataset(table.X, task.y, table.options), task.loss);
    const auto loss_at = [&](int k, double shift) {
      Eigen::MatrixXd moved = booster.scores();
      moved.col(k).array() += shift;
      const bool raw = task.loss.link() == Link::one_against_all;
      return evaluate(task.loss.metric(), raw ? moved : booster.model().apply_link(moved), task.y);
    };
    for (int k = 0; k < task.loss.outputs(); ++k) {
      REQUIRE(loss_at(k, 0) <= std::min(loss_at(k, -1e-3), loss_at(k, 1e-3)) + 1e-14);
    }
    table.options.offsets = offsets.array() + 50;
    REQUIRE(distance(raw_scores(table, task).array() + 50, scores) < 1e-5);
  });
}

TEST_CASE("negated labels give the negated quantile of the opposite level", "[property]") {
  for (int seed = 0; seed < trials(10); ++seed) {
    const Table table = random_table(seed, {400});
    const Eigen::VectorXd y = seed % 2 == 0 ? table.y : table.classes(4);
    for (const double level : {0.1, 0.25, 0.5, 0.9}) {
      CAPTURE(seed, level);
      REQUIRE(distance(raw_scores(table, {Quantile{level}, y}),
                       -raw_scores(table, {Quantile{1 - level}, -y})) < 1e-12);
    }
  }
}

TEST_CASE("repeating every row is doubling its weight", "[property]") {
  on_every_task([](Table table, const Setting& task) {
    // The limits that count rows are doubled or left out.
    TrainOptions options = briefly;
    options.tree.min_rows_by_hessian = false;
    options.tree.categorical = {.min_group_rows = 1, .smoothing = 0};
    table.options.min_rows_per_bin = 1;
    table.options.max_bins = 1000;
    Table twice = table;
    twice.X = table.X.replicate(2, 1);
    table.options.weights = Eigen::VectorXd::Constant(400, 2);
    const Eigen::MatrixXd weighted = raw_scores(table, task, options);
    options.tree.min_rows *= 2;
    const Eigen::MatrixXd repeated =
        raw_scores(twice, {task.loss, task.y.replicate(2, 1)}, options);
    REQUIRE(distance(repeated.topRows(400), weighted) < 1e-9);
  });
}

}  // namespace test
