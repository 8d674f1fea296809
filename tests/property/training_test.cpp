#include <sstream>

#include "support/catch.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"
#include "support/problems.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

Eigen::MatrixXd kept_rows(const Problem& problem, const Dataset& data) {
  Eigen::MatrixXd X(data.rows(), problem.X.cols());
  for (int i = 0; i < X.rows(); ++i) X.row(i) = problem.X.row(data.input_row(i));
  return X;
}

/// A sampled tree stores the counts of its sample.
void check_stored_counts(const Tree& tree, const Eigen::MatrixXd& X, const TrainOptions& options) {
  const std::vector<std::uint64_t> counts = count_by_leaf(tree, X);
  for (std::size_t leaf = 0; leaf < counts.size(); ++leaf) {
    const std::uint64_t stored = tree.leaves[leaf].rows;
    REQUIRE((options.sampling.rows < 1 ? stored <= counts[leaf] : stored == counts[leaf]));
    REQUIRE((tree.nodes.empty() || std::cmp_greater_equal(stored, options.tree.min_rows.value())));
  }
  for (const Node& node : tree.nodes) {
    REQUIRE(node.unsplit.rows == tree.as_leaf(node.left).rows + tree.as_leaf(node.right).rows);
  }
}

void check_round_trips(const Model& model, const Eigen::MatrixXd& X) {
  std::stringstream stream;
  model.save(stream);
  const Model loaded = Model::load(stream);
  REQUIRE((loaded.forest() == model.forest()));
  REQUIRE((loaded.to_bytes() == model.to_bytes()));
  REQUIRE((loaded.predict(X) == model.predict(X)));
  if (model.link() == Link::sorted) return;  // LightGBM has no such link
  // LightGBM reads a tiny value as 0, so it cannot hold every tree on such data.
  if ((X.array() != 0 && X.array().abs() <= 1e-30).any()) return;
  const Forest& forest = model.forest();
  if (forest.floor && !forest.attributes.contains("floor_is_far")) return;  // nor has it a floor
  const Model exported = Model::from_bytes(model.to_bytes(Format::lightgbm));
  REQUIRE((exported.predict(X, {.offsets = 0}).cwiseMax(forest.floor.value_or(-math::infinity)) ==
           model.predict(X, {.offsets = 0})));
}

/// With no l2 and no cap, a step may overflow. That is an error, and ends the rounds.
void run_rounds(Booster& booster, int rounds) try {
  while (booster.rounds() < rounds) booster.step();
} catch (const Error& error) {
  INFO(error.what());
  REQUIRE(error.code() == ErrorCode::not_finite);
}

}  // namespace

TEST_CASE("on any problem, raw rows give the stored counts and the training scores", "[property]") {
  const std::vector<Isa> isas = supported_isas();
  std::size_t splits = 0;
  int unfinished = 0;
  for (int seed = 0; seed < trials(500); ++seed) {
    const Problem problem = random_problem(seed);
    CAPTURE(seed, problem.loss.name());
    const Execution plain{.threads = 1, .isa = Isa::portable};
    const Dataset data(problem.X, problem.y, problem.data, plain);
    Booster booster(data, problem.loss, problem.options, plain);
    run_rounds(booster, problem.options.rounds);
    unfinished += booster.rounds() < problem.options.rounds ? 1 : 0;

    const Model model = booster.model();
    const Eigen::MatrixXd X = kept_rows(problem, data);
    for (const Tree& tree : model.trees()) {
      check_stored_counts(tree, X, problem.options);
      splits += tree.nodes.size();
    }
    const Eigen::MatrixXd scores = booster.scores();
    REQUIRE((scores == model.predict(X, {.raw = true})));
    REQUIRE((model.rounds() == 0 || scores == plain_scores(model.forest(), X, model.rounds())));
    check_round_trips(model, problem.X);

    const Execution other{.threads = 1 + seed % 4, .isa = isas[seed % isas.size()]};
    Booster again(Dataset(sparse_copy(problem.X), problem.y, problem.data, other), problem.loss,
                  problem.options, other);
    run_rounds(again, problem.options.rounds);
    REQUIRE((again.model().to_bytes() == model.to_bytes()));
  }
  CHECK(std::cmp_greater(splits, trials(3000)));
  CHECK(unfinished < trials(25));
}

}  // namespace test
