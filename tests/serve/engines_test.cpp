#include <Eigen/SparseCore>
#include <cmath>
#include <spinney/model.hpp>
#include <spinney/serve/batch_predictor.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"

namespace test {
namespace {

struct ForestShape {
  int outputs;
  int rounds;
  int most_nodes;
  int features;
  int values;
};

/// Small and large trees, one strip and many, one slab and several, narrow and wide.
Forest shaped_forest(int seed, const ForestShape& shape) {
  Forest forest = random_forest(seed, shape.outputs, shape.rounds, shape.most_nodes, shape.features,
                                shape.values);
  forest.absent_is_missing = seed % 2 == 1;
  forest.parallel_trees = shape.rounds % 2 == 0 ? 2 : 1;
  return forest;
}

const std::vector<ForestShape> forest_shapes{
    {1, 9, 0, 3, 8},     {1, 33, 12, 5, 8},     {3, 10, 70, 5, 8},    {2, 7, 511, 4, 40},
    {1, 5, 1500, 6, 30}, {1, 41, 400, 1, 900},  {2, 3, 900, 1, 1500}, {5, 499, 60, 3, 8},
    {1, 21, 30, 700, 8}, {1, 131, 255, 1, 900}, {1, 301, 140, 400, 8}};

/// Leaves out the values that the forest takes an absent one to be.
template <class Real>
Eigen::SparseMatrix<Real, Eigen::RowMajor> entries_of(const RowsOf<Real>& X, const Forest& forest) {
  std::vector<Eigen::Triplet<Real>> entries;
  for (int i = 0; i < X.rows(); ++i) {
    for (int j = 0; j < X.cols(); ++j) {
      const Real x = X(i, j);
      if (forest.absent_is_missing ? !std::isnan(x) : x != 0) entries.emplace_back(i, j, x);
    }
  }
  Eigen::SparseMatrix<Real, Eigen::RowMajor> sparse(X.rows(), X.cols());
  sparse.setFromTriplets(entries.begin(), entries.end());
  return sparse;
}

template <class Real>
SparseRow<Real> row_of(const Eigen::SparseMatrix<Real, Eigen::RowMajor>& S, int i) {
  const int first = S.outerIndexPtr()[i];
  const auto count = static_cast<std::size_t>(S.outerIndexPtr()[i + 1] - first);
  return {{S.innerIndexPtr() + first, count}, {S.valuePtr() + first, count}};
}

template <class Real>
void check_row_engines(const Forest& forest, const RowsOf<Real>& X) {
  const detail::BandedForest banded(forest);
  const detail::WalkEngine walk(forest);
  const detail::LanePlan plan(banded);
  std::optional<detail::LaneEngine> lanes;
  if (plan.fits) lanes.emplace(banded, plan);
  const auto sparse = entries_of(X, forest);
  const std::vector<detail::Row> own_outputs = detail::rows_in({0, forest.trees.size()});
  for (int i = 0; i < X.rows(); ++i) {
    const std::size_t trees = forest.trees.size() - i % 3;
    std::vector<double> expected;
    for (const Tree& tree : std::span(forest.trees).first(trees)) {
      expected.push_back(tree.leaves[tree.leaf_of(X.row(i))].value);
    }
    const auto check = [&](const auto& engine) {
      for (const Isa isa : supported_isas()) {
        std::vector<double> dense(trees);
        std::vector<double> scattered(trees);
        constexpr auto kind = detail::LeafSums::Kind::scalar_leaves;
        engine.add_leaves(&X(i, 0), trees, isa, {kind, dense.data(), own_outputs.data(), {}});
        engine.add_leaves(
            detail::FilledRow<Real>{row_of(sparse, i), static_cast<Real>(forest.absent_value())},
            trees, isa, {kind, scattered.data(), own_outputs.data(), {}});
        REQUIRE((dense == expected && scattered == expected));
      }
    };
    check(walk);
    if (lanes) check(*lanes);
  }
}

/// Each level asks one of the questions of a random tree.
Tree symmetric_tree(Random& random, int depth, int features, int values) {
  Tree tree = random_tree(random, depth, features, values);
  const std::vector<Node> levels = std::exchange(tree.nodes, {});
  const std::vector<std::int32_t> codes = std::exchange(tree.categories, {});
  const int nodes = (1 << depth) - 1;
  for (int n = 0; n < nodes; ++n) {
    Node node = levels[std::bit_width(n + 1U) - 1];
    const auto own = std::span(codes).subspan(node.first_category, node.category_count);
    node.first_category = static_cast<std::uint32_t>(tree.categories.size());
    tree.categories.insert(tree.categories.end(), own.begin(), own.end());
    const auto child = [nodes](int slot) { return slot < nodes ? slot : ~(slot - nodes); };
    node.left = child(2 * n + 1);
    node.right = child(2 * n + 2);
    tree.nodes.push_back(node);
  }
  tree.leaves.resize(nodes + 1);
  for (Leaf& leaf : tree.leaves) leaf.value = random.signed_unit();
  return tree;
}

template <class Real>
void check_batches(const Model& model, const RowsOf<Real>& X) {
  const Eigen::MatrixXd expected = plain_scores(model.forest(), X, model.rounds());
  const auto sparse = entries_of(X, model.forest());
  for (const Isa isa : supported_isas()) {
    CAPTURE(name(isa));
    const auto raw = [&](const auto& input) {
      return model.predict(input, {.raw = true}, {2, isa});
    };
    CHECK((raw(X) == expected));
    CHECK((raw(Eigen::MatrixX<Real>(X)) == expected));
    CHECK((raw(sparse) == expected));
    CHECK((raw(Eigen::SparseMatrix<Real>(sparse)) == expected));
    for (const int rows : {1, 17, 129})
      CHECK((raw(X.middleRows(3, rows)) == expected.middleRows(3, rows)));
    const Eigen::MatrixXi leaves = model.predict_leaves(X.topRows(70), {}, {1, isa});
    int wrong = 0;
    for (int t = 0; t < leaves.cols(); ++t) {
      for (int i = 0; i < 70; ++i) wrong += leaves(i, t) != model.trees()[t].leaf_of(X.row(i));
    }
    CHECK(wrong == 0);
  }
}

}  // namespace

TEST_CASE("both engines for single rows find the plain walk's leaves", "[serve]") {
  const int seed = GENERATE(range(0, 22));
  CAPTURE(seed);
  const ForestShape& shape = forest_shapes[seed / 2];
  const Forest forest = shaped_forest(seed, shape);
  const RowsOf<double> X = probes(trials(seed < 18 ? 200 : 25), shape.features, shape.values);
  check_row_engines(forest, X);
  check_row_engines<float>(forest, X.cast<float>());
}

TEST_CASE("rows are served alike at each width around a vector's, a table's and the stack's",
          "[serve]") {
  const int features = GENERATE(2, 7, 8, 15, 16, 17, 40, 100, 1024, 1025);
  const bool only_compares = GENERATE(false, true);
  CAPTURE(features, only_compares);
  Forest forest = random_forest(features, 1, 70, 20, features, 8);
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) {
      if (!only_compares || !detail::WalkEngine::is_irregular(node)) continue;
      node.categorical = false;
      node.missing = Missing::nan;
    }
  }
  const RowsOf<double> X = probes(trials(20), features, 8);
  check_row_engines(forest, X);
  check_row_engines<float>(forest, X.cast<float>());
}

TEST_CASE("batches have the plain walk's bits, for every form of input", "[serve]") {
  const int seed = GENERATE(range(0, 9 * trials(2)));
  CAPTURE(seed);
  const ForestShape& shape = forest_shapes[seed % 9];
  const Model model(shaped_forest(seed, shape));
  const RowsOf<double> X = probes(590, shape.features, shape.values);
  check_batches(model, X);
  check_batches<float>(model, X.cast<float>());
}

TEST_CASE("symmetric trees, and those that nearly are, have the plain walk's bits", "[serve]") {
  const int values = GENERATE(8, 700);
  Random random(values);
  Forest forest = random_forest(1, 2, 0, 0, 2, values);
  for (int t = 0; t < 120; ++t) {
    Tree tree = symmetric_tree(random, t < 10 ? t : 5, 2, values);
    if (t % 7 == 6) tree.nodes.back().missing_left = !tree.nodes.back().missing_left;
    forest.trees.push_back(tree);
  }
  check_batches(Model(forest), probes(590, 2, values));
}

TEST_CASE("lookups in a batch have the bits of those in a row", "[serve]") {
  const int step = GENERATE(1, 3, 5000);
  Forest forest = random_forest(step, 1, 30, 20, 7, step == 3 ? 900 : 8);
  forest.schema.features.resize(2);
  forest.derived = {{"", Derivation::lookup, {0}},
                    {"", Derivation::lookup, {2, 1}},
                    {"", Derivation::lookup, {3}, {4}},
                    {"", Derivation::lookup, {2, 1}},
                    {"", Derivation::lookup, {2, 1}}};
  const std::vector<std::uint64_t> codes{0, 1, std::uint64_t{2} * step, no_category};
  forest.derived[0].keys = codes;
  for (const std::uint64_t first : codes) {
    for (const std::uint64_t second : codes) forest.derived[1].keys.push_back(first << 32 | second);
  }
  forest.derived[3].keys = forest.derived[4].keys = forest.derived[1].keys;
  Random random(step);
  for (DerivedColumn& column : forest.derived) {
    while (column.numbers.size() <= column.keys.size())
      column.numbers.push_back(random.below(step == 3 ? 900 : 7) - 2);
  }
  const RowsOf<double> X = probes(590, 2, 8);
  for (const Isa isa : supported_isas())
    CHECK((Model(forest).predict(X, {.raw = true}, {1, isa}) == plain_scores(forest, X, 30)));
}

TEST_CASE("one row is predicted without allocating, and the engines' memory is bounded",
          "[serve]") {
  const int seed = GENERATE(range(0, 11));
  const ForestShape& shape = forest_shapes[seed];
  Forest forest = shaped_forest(seed, shape);
  std::int64_t parts = 0;
  for (const Tree& tree : forest.trees)
    parts += std::ssize(tree.leaves) + std::ssize(tree.categories);
  {
    const auto shared = std::make_shared<const Forest>(forest);
    const HeapWatch building;
    const detail::Predictor predictor(shared);
    (void)predictor.engines_for_batches<detail::BatchEngines<void>>();
    const auto bytes = building.peak_bytes();
    CHECK(bytes <= (std::int64_t{1} << 20) + 640 * parts + 8 * shape.features);  // docs/serving.md
  }

  const Model model(std::move(forest));
  const RowsOf<float> X = probes(20, shape.features, shape.values).cast<float>();
  const auto sparse = entries_of(X, model.forest());
  const RowsOf<double> expected = model.predict(X);
  RowsOf<double> from_dense(20, shape.outputs);
  RowsOf<double> from_sparse(20, shape.outputs);
  const HeapWatch heap;
  for (int i = 0; i < 20; ++i) {
    const auto outputs = static_cast<std::size_t>(shape.outputs);
    model.predict_row(std::span(&X(i, 0), X.cols()), {&from_dense(i, 0), outputs});
    model.predict_row(row_of(sparse, i), {&from_sparse(i, 0), outputs});
  }
  const auto allocations = heap.allocations();
  CHECK(allocations == 0);
  CHECK((from_dense == expected));
  CHECK((from_sparse == expected));
}

TEST_CASE("keys keep the order of numbers, and find the bounds of rounding to a float", "[serve]") {
  using namespace detail;
  CHECK(key_of(-0.0) == key_of(0.0));
  CHECK(from_key<float>(floor_key<float>(1e300)) == std::numeric_limits<float>::max());
  CHECK(floor_key<float>(-1e300) == -infinity_key<float>);
  Random random(1);
  std::vector<float> limits{0, 1e-45F, -1e-45F, INFINITY, -std::numeric_limits<float>::max()};
  while (limits.size() < 1000)
    limits.push_back(from_key<float>(random.below(2e9) - random.below(2e9)));
  for (const float limit : limits) {
    const double below = greatest_rounding_below(limit);
    REQUIRE(static_cast<float>(below) < limit);
    REQUIRE(static_cast<float>(std::nextafter(below, math::infinity)) == limit);
    REQUIRE(floor_key<float>(below) == key_of(limit) - 1);
  }
}

}  // namespace test
