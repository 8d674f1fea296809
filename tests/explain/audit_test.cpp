#include <array>
#include <cmath>
#include <spinney/explain/rows.hpp>
#include <spinney/spinney.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/forests.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

Approx about(double value, double scale) { return Approx(value).margin(1e-11 * scale).epsilon(0); }

template <Loss L>
double summed_loss(const L& loss, const Eigen::MatrixXd& scores, const Targets& targets) {
  double total = 0;
  for (int i = 0; i < scores.rows(); ++i) {
    const Eigen::VectorXd row = scores.row(i);
    total += targets.weight(i) *
             detail::value_of(loss, std::span(row.data(), row.size()), targets.labels[i]);
  }
  return total;
}

/// The scores from which tree t was grown. A tree that feeds an output again within a round was
/// grown after all before it, if the trees have places and are no blend.
Eigen::MatrixXd scores_before_tree(const Model& model, const Eigen::MatrixXd& X, std::size_t t) {
  const Forest& forest = model.forest();
  const detail::Rounds rounds = forest.arrangement();
  const auto round = static_cast<int>(rounds.round_of(t));
  Eigen::MatrixXd scores = model.predict(X, {round, true});
  if (forest.places.empty() || model.origin().method == TrainingMethod::blend) return scores;
  const std::size_t first = rounds.trees_before(round);
  while (t > first && rounds.outputs_of(t - 1).end <= rounds.outputs_of(t).begin) --t;
  if (round == 0 && t > 0) scores.setZero();
  for (std::size_t u = first; u < t; ++u) {
    for (int i = 0; i < X.rows(); ++i) {
      auto k = static_cast<int>(forest.output_of(u));
      for (const double value : forest.trees[u].values_at(~forest.trees[u].leaf_of(X.row(i))))
        scores(i, k++) += value;
    }
  }
  return scores;
}

/// The plain twin: a split's fall is that from the tree cut off at its node to the tree cut off
/// below it, with every loss computed afresh.
template <Loss L>
void check_against_plain(const Model& model, const Eigen::MatrixXd& X, const LabelledRows& rows,
                         const L& loss) {
  const Forest& forest = model.forest();
  const GainAudit audit = audit_gain(model, rows, loss, {.gamma = 0.25});
  const auto loss_at = [&](const Eigen::MatrixXd& s) {
    return summed_loss(loss, s, detail::targets_of(rows));
  };
  const auto scores_after = [&](int rounds) { return model.predict(X, {rounds, true}); };
  const double scale = 1 + audit.start_loss + audit.gain;
  const auto check_adds_up = [&](const GainAccount& account) {
    // Extreme leaves make huge causes that cancel, and their sum is only as fine as their last
    // bits.
    const GainCauses& causes = account.causes;
    const double last_bits = 0x1p-50 * (std::abs(causes.shrinkage) + std::abs(causes.data_size) +
                                        std::abs(causes.other_rows));
    CHECK(std::abs(account.gain - causes.sum() - account.fall_together) <=
          1e-11 * (scale + std::abs(account.estimate)) + last_bits);
  };
  std::vector<double> unmet = forest.start_scores;
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    const Tree& tree = forest.trees[t];
    const auto k = static_cast<int>(forest.output_of(t));
    const Eigen::MatrixXd before = scores_before_tree(model, X, t);
    std::vector<double> starts(tree.width());
    for (std::size_t j = 0; j < starts.size(); ++j) starts[j] = std::exchange(unmet[k + j], 0);
    const auto loss_with = [&](std::int32_t open_nodes) {
      Eigen::MatrixXd scores = before;
      for (int i = 0; i < X.rows(); ++i) {
        std::int32_t at = tree.root();
        while (!is_leaf(at) && at < open_nodes) {
          const Node& node = tree.nodes[at];
          at = tree.goes_left(node, X(i, node.feature)) ? node.left : node.right;
        }
        for (int j = 0; j < std::ssize(starts); ++j)
          scores(i, k + j) += tree.values_at(at)[j] - starts[j];
      }
      return loss_at(scores);
    };
    const TreeAudit& found = audit.trees[t];
    CHECK(found.fall_alone == about(loss_at(before) - loss_with(1 << 20), scale));
    for (std::int32_t n = 0; n < std::ssize(tree.nodes); ++n) {
      CHECK(found.splits[n].fall_alone == about(loss_with(n) - loss_with(n + 1), scale));
      CHECK(found.splits[n].textbook_gain == found.splits[n].gain_here / 2 - 0.25);
      check_adds_up(found.splits[n]);
    }
    check_adds_up(found);
  }
  for (int r = 0; r < model.rounds(); ++r) {
    CHECK(audit.rounds[r].fall_together ==
          about(loss_at(scores_after(r)) - loss_at(scores_after(r + 1)), scale));
    check_adds_up(audit.rounds[r]);
  }
  check_adds_up(audit);
  CHECK(audit.fall_together == about(audit.start_loss - audit.final_loss, scale));
  const Importance realised = realised_importance(audit);
  CHECK(std::accumulate(realised.overall.begin(), realised.overall.end(), realised.no_feature) ==
        about(audit.fall_together, scale));
}

}  // namespace

TEST_CASE("iris: why the gains do not add up", "[explain]") {
  const Iris iris;
  const Model model = iris.fit().model;
  const GainAudit audit = audit_gain(model, {iris.training.X, iris.training.labels});
  CHECK(audit.start_loss == to_decimals(98.638, 3));
  CHECK(audit.rounds[0].loss_after == to_decimals(32.930, 3));
  CHECK(audit.final_loss == to_decimals(17.877, 3));
  CHECK(audit.fall_together == to_decimals(80.762, 3));
  CHECK(audit.gain == to_decimals(140.174, 3));
  CHECK(total_gain_importance(model).overall[2] == to_decimals(87.105, 3));
  CHECK(total_gain_importance(model).overall[3] == to_decimals(53.069, 3));
  for (std::size_t t = 0; t < 6; ++t) {
    const std::array halves{28.438, 6.404, 23.225, 3.309, 4.123, 4.588};
    const std::array falls{37.113, 8.876, 31.072, 5.445, 5.909, 6.472};
    CHECK(audit.trees[t].textbook_gain == to_decimals(halves[t], 3));
    CHECK(audit.trees[t].fall_alone == to_decimals(falls[t], 3));
  }
  for (std::size_t r = 0; r < 2; ++r) {
    CHECK(audit.rounds[r].causes.half == to_decimals(std::array{58.066, 12.021}[r], 3));
    CHECK(audit.rounds[r].fall_alone == to_decimals(std::array{77.061, 17.826}[r], 3));
    CHECK(audit.rounds[r].fall_together == to_decimals(std::array{65.708, 15.053}[r], 3));
  }
  CHECK(audit.trees[1].splits[0].right.hessian == to_decimals(64 * 1.5 * 31 * 59 / 8100, 12));
  CHECK(audit.trees[1].splits[0].right.rows == 64);

  // Had tree 0 leaked into its own round, tree 1's right H would be other.
  Eigen::MatrixXd leaked = model.predict(iris.training.X, {0, true});
  leaked.col(0) = model.predict(iris.training.X, {1, true}).col(0);
  const Eigen::MatrixXi sides = model.predict_leaves(iris.training.X);
  std::array<std::vector<double>, 2> classes{std::vector(3, 0.0), std::vector(3, 0.0)};
  double hessian = 0;
  for (int i = 0; i < leaked.rows(); ++i) {
    const double p = std::exp(leaked(i, 1)) / leaked.row(i).array().exp().sum();
    hessian += sides(i, 1) * 1.5 * p * (1 - p);
    ++classes[sides(i, 0)][static_cast<std::size_t>(iris.training.labels[i])];
  }
  CHECK(hessian == to_decimals(23.37, 2));
  // The least loss that tree 0's split allows.
  CHECK((26 * entropy(classes[0]) + 64 * entropy(classes[1])) * std::log(2) ==
        to_decimals(48.811, 3));
}

TEST_CASE("dogs and cats: the audit's sums and estimates", "[explain]") {
  const Eigen::VectorXd ears_up{{1, 1, 1, 1, 1, 0, 0, 0, 0, 0}};
  const Eigen::VectorXd is_dog{{1, 1, 1, 1, 0, 1, 0, 0, 0, 0}};
  const Model model = train(Dataset(ears_up, is_dog), BinaryLogLoss{},
                            {.rounds = 2, .tree = {.min_rows = 1, .l2 = 0}})
                          .model;
  const GainAudit audit = audit_gain(model, {ears_up, is_dog});
  const SplitAudit& split = audit.trees[0].splits[0];
  CHECK((audit.trees[0].sums == Sums{0, 2.5, 10}));
  CHECK((split.right == Sums{-1.5, 1.25, 5}));
  CHECK(split.textbook_gain == to_decimals(1.8, 12));
  CHECK(split.estimate == to_decimals(1.8 * 0.1 * (2 - 0.1), 12));
  CHECK(split.causes.shrinkage == to_decimals(1.8 * 0.9 * 0.9, 12));
  CHECK(audit.trees[1].splits[0].right.gradient == to_decimals(-1.35, 3));
}

TEST_CASE("the audit adds up, and agrees with plain losses, on random models", "[explain]") {
  const int seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  const Table table = random_table(seed, {.rows = 150});
  Random random(seed);
  std::vector<double> weights(150);
  for (double& weight : weights) weight = random.below(4);
  Forest forest = random_forest(seed, 1 + seed % 3, 4, 6, 10);
  if (seed % 2 == 1) forest.parallel_trees = 2;
  const Model model(forest);
  if (model.outputs() > 1) {
    const LabelledRows rows{table.X, table.classes(model.outputs()), weights};
    check_against_plain(model, table.X, rows, Softmax{model.outputs()});
  } else {
    check_against_plain(model, table.X, {table.X, table.classes(2), weights}, BinaryLogLoss{});
    check_against_plain(model, table.X, {table.X, table.y}, SquaredError{});
  }
}

TEST_CASE("vector leaves, unequal rounds and blends agree with plain losses too", "[explain]") {
  const int seed = GENERATE(range(0, 6));
  CAPTURE(seed);
  const Table table = random_table(seed, {.rows = 60});
  Forest forest = mixed_forest(seed, 4, 4, 5, 10);
  if (seed % 2 == 1) set_origin(forest, {.method = TrainingMethod::blend});
  check_against_plain(Model(forest), table.X, {table.X, table.classes(4)}, Softmax{4});
}

TEST_CASE("on its training rows, a shared tree has the gains that it claims", "[explain]") {
  Table table = random_table(3, {.rows = 900});
  const Eigen::VectorXd classes = table.classes(5);
  TrainOptions options{.rounds = 4, .learning_rate = 0.3, .tree = {.max_leaves = 4, .l2 = 2}};
  (GENERATE(true, false) ? options.fast : options.tree.vector_leaves) = true;
  const Model model = train(Dataset(table.X, classes), Softmax{5}, options).model;
  REQUIRE(model.forest().has_vector_leaves());
  check_against_plain(model, table.X, {table.X, classes}, Softmax{5});
  const GainAudit audit = audit_gain(model, {table.X, classes});
  for (const TreeAudit& tree : audit.trees) {
    for (const SplitAudit& split : tree.splits)
      CHECK(split.gain_here == Approx(split.gain).epsilon(1e-4));
  }
  CHECK(std::abs(audit.causes.data_size) < 1e-5 * audit.gain);
  CHECK(std::abs(audit.causes.other_rows) < 1e-5 * audit.gain);
}

TEST_CASE("each output of a vector is credited with its own fall", "[explain]") {
  const Eigen::MatrixXd X{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::MatrixXd y{{-1, -3}, {-1, 3}, {1, -3}, {1, 3}};
  const TrainOptions options{
      .rounds = 1, .learning_rate = 1, .tree = {.min_rows = 1, .l2 = 0, .vector_leaves = true}};
  const Model model = train(Dataset(X, y, {.min_rows_per_bin = 1}), MultiTarget{2}, options).model;
  const Importance realised = realised_importance(audit_gain(model, {X, y}, MultiTarget{2}));
  CHECK(realised.by_output == std::vector<std::vector<double>>{{2, 0}, {0, 18}});
}

TEST_CASE("each cause is zero where it should be", "[explain]") {
  Table table = random_table(3, {.rows = 3000});
  table.options.categorical.clear();
  const Model model = train(Dataset(table.X, table.y), SquaredError{},
                            {.rounds = 10, .learning_rate = 0.3, .tree = {.l2 = 5}})
                          .model;
  const GainAudit audit = audit_gain(model, {table.X, table.y});
  const auto is_nothing = [&](double cause) { return std::abs(cause) < 1e-6 * audit.gain; };
  CHECK(audit.l2 == 5);
  CHECK(is_nothing(audit.gain - audit.gain_here));
  CHECK(is_nothing(audit.causes.data_size));
  CHECK(is_nothing(audit.causes.other_rows));
  CHECK(is_nothing(audit.causes.approximation));
  CHECK(audit.causes.overlap == 0);

  const GainAudit twice = audit_gain(model, {table.X.replicate(2, 1), table.y.replicate(2, 1)});
  CHECK(is_nothing(twice.causes.other_rows));
  CHECK(is_nothing(twice.causes.data_size + audit.estimate));

  Forest unnoted = model.forest();
  unnoted.attributes.erase("learning_rate");
  CHECK(audit_gain(Model(unnoted), {table.X, table.y}).trees[7].learning_rate ==
        to_decimals(0.3, 9));
}

TEST_CASE("on held-out rows, splits that fitted noise show a loss", "[explain]") {
  const Table table = random_table(1, {.rows = 2000});
  const Eigen::VectorXd noise = random_table(2, {.rows = 2000}).classes(2);
  const Model model =
      train(Dataset(table.X.topRows(1000), noise.head(1000)), BinaryLogLoss{}).model;
  const GainAudit audit = audit_gain(model, {table.X.bottomRows(1000), noise.tail(1000)});
  CHECK(audit.gain > 0);
  CHECK(audit.fall_together < 0);
  CHECK(audit.causes.other_rows > audit.causes.half - audit.causes.shrinkage);
}

TEST_CASE("the audit is the same for any threads, and for sparse rows", "[explain]") {
  const Table table = random_table(5, {.rows = 2600});
  const Model model(random_forest(5, 3, 3, 8, 10));
  const GainAudit alone = audit_gain(model, {table.X, table.classes(3)}, {}, {.threads = 1});
  const auto sparse = sparse_copy(table.X);
  const GainAudit shared = audit_gain(model, {sparse, table.classes(3)}, {}, {.threads = 4});
  CHECK(alone.final_loss == shared.final_loss);
  CHECK(alone.estimate == shared.estimate);
  CHECK(realised_importance(alone).by_output == realised_importance(shared).by_output);
}

TEST_CASE("the audit survives extreme scores, and refuses what it cannot measure", "[explain]") {
  const Table table = random_table(5, {.rows = 50});
  Forest forest = random_forest(5, 3, 2, 4, 10);
  for (Leaf& leaf : forest.trees[0].leaves) leaf.value *= 1e4;
  check_against_plain(Model(forest), table.X, {table.X, table.classes(3)}, Softmax{3});

  const auto audit = [&](const Numbers& labels, const AuditOptions& options = {}) {
    return audit_gain(Model(forest), {table.X, labels}, options);
  };
  check_error(ErrorCode::invalid_data, {"row 0", "from 0 to 2"},
              [&] { return audit(std::vector(50, 3)); });
  check_error(ErrorCode::invalid_data, {"50 rows", "1 labels"}, [&] { return audit({1}); });
  check_error(ErrorCode::invalid_option, {"gamma"},
              [&] { return audit(table.classes(3), {.gamma = -1}); });
  check_error(ErrorCode::invalid_option, {"3 outputs"}, [&] {
    return audit_gain(Model(forest), {table.X, table.y}, SquaredError{});
  });
  forest.attributes["loss"] = "custom";
  check_error(ErrorCode::invalid_option, {"\"custom\""}, [&] { return audit(table.classes(3)); });
  forest.averaged = true;
  check_error(ErrorCode::invalid_model, {"random forest"}, [&] {
    return audit_gain(Model(forest), {table.X, table.classes(3)}, Softmax{3});
  });
}

TEST_CASE("a loss chosen as the program runs is audited, with several labels a row too",
          "[explain]") {
  const Table table = random_table(4, {300});
  Eigen::MatrixXd y(300, 2);
  y << table.y, table.y.array().square();
  const auto audit_of = [&](const Eigen::MatrixXd& labels, const AnyLoss& loss) {
    const Model model = train(Dataset(table.X, labels, table.options), loss, {.rounds = 3}).model;
    return audit_gain(model, {table.X, labels}, loss);
  };
  const GainAudit both = audit_of(y, MultiTarget{2});
  const AnyLoss each = make_loss(LossKind::squared_error);
  CHECK(both.fall_together ==
        Approx(audit_of(y.col(0), each).fall_together + audit_of(y.col(1), each).fall_together)
            .epsilon(1e-12));
  CHECK(both.gain_here == Approx(both.gain).epsilon(0.1));
}

}  // namespace test
