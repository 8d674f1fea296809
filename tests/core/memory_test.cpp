#include <Eigen/SparseCore>
#include <new>

#include "support/catch.hpp"
#include "support/heap.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// The formula of docs/memory.md, without its fixed part.
std::int64_t documented_bytes(const Dataset& data, const Forest& forest, std::size_t entries,
                              int max_leaves, const Execution& execution) {
  const std::size_t threads = execution.threads;
  const std::size_t outputs = forest.outputs();
  const std::size_t teams = std::min(threads, outputs);
  std::size_t bins = 0;
  for (const FeatureBins& feature : data.bins()) bins += feature.size();
  std::size_t leaves = 0;
  for (const Tree& tree : forest.trees) leaves += tree.leaves.size();
  const std::size_t histograms =
      std::min<std::size_t>(max_leaves / 2, data.rows()) * teams + 2 * threads;
  return static_cast<std::int64_t>(
      data.rows() * (24 + 16 * outputs + 4 * teams) + 12 * entries + 32 * bins +
      256 * data.features() +
      std::min(16 * bins * histograms, std::max(execution.histogram_bytes, 32 * bins)) +
      256 * leaves + (threads << 21));
}

template <class Matrix>
void check_peak(const Matrix& X, int classes, const TrainOptions& options,
                const Execution& execution) {
  Eigen::VectorXi y(X.rows());
  for (int i = 0; i < y.size(); ++i) y[i] = i % classes;
  const HeapWatch heap;
  const Dataset data(X, y, {}, execution);
  const Fit fit = train(data, Softmax{classes}, options, execution);
  const std::int64_t peak = heap.peak_bytes();
  REQUIRE(fit.model.trees()[0].leaves.size() > 1);
  auto entries = X.size();
  if constexpr (requires { X.valuePtr(); }) entries = X.nonZeros();
  CHECK(peak <=
        documented_bytes(data, fit.model.forest(), entries, options.tree.max_leaves, execution));
}

}  // namespace

TEST_CASE("peak memory fits the documented formula", "[core]") {
  SECTION("1,000 classes on 5,000 rows") {
    check_peak(random_table(1, {5000, 10}).X, 1000, {.rounds = 2}, {.threads = 4});
  }
  SECTION("a leaf limit of 100,000 on 100 rows") {
    check_peak(random_table(1, {100, 10}).X, 2,
               {.rounds = 20, .tree = {.max_leaves = 100'000, .min_rows = 1}}, {.threads = 1});
  }
  SECTION("histograms under a cap") {
    check_peak(random_table(1, {1000, 300}).X, 6,
               {.rounds = 1, .tree = {.max_leaves = 255, .min_rows = 1}},
               {.threads = 3, .histogram_bytes = 1 << 20});
  }
  SECTION("50,000 sparse columns") {
    Random random(1);
    std::vector<Eigen::Triplet<float>> ones;
    ones.reserve(400'000);
    for (int i = 0; i < 400'000; ++i)
      ones.emplace_back(i / 20, random.below(random.one_of({500, 50'000})), 1);
    Eigen::SparseMatrix<double> X(20'000, 50'000);
    X.setFromTriplets(ones.begin(), ones.end());
    check_peak(X, 2, {.rounds = 2}, {.threads = 2});
  }
}

TEST_CASE("in steady state, a round allocates its finished trees and nothing for each node",
          "[core]") {
  const Table table = table_of_every_storage(1, 8000);
  // A real thread might first take a large task late, and only then grow its scratch space.
  const Executor in_order = [](int count, const std::function<void(int)>& job) {
    for (int i = 0; i < count; ++i) job(i);
  };
  Booster booster(Dataset(table.X, table.y, table.options), SquaredError{},
                  {.learning_rate = 1e-6, .tree = {.max_leaves = 200}},
                  {.threads = 2, .executor = in_order});
  for (int round = 0; round < 20; ++round) booster.step();
  const HeapWatch heap;
  for (int round = 0; round < 10; ++round) booster.step();
  const std::int64_t allocations = heap.allocations();
  REQUIRE(booster.forest().trees.back().leaves.size() == 200);
  CHECK(allocations <= 10 * 6);
}

TEST_CASE("any failed allocation in a step can be caught, on any thread, and loses nothing",
          "[core]") {
  const Table table = table_of_every_storage(2, 2100);
  const Dataset data(table.X, table.classes(3), table.options);
  const TrainOptions options{
      .rounds = 2, .tree = {.max_leaves = 5}, .sampling = {.rows = GENERATE(1.0, 0.5)}};
  const Execution execution{.threads = GENERATE(1, 2, 7)};
  const Forest expected = forest_of(data, Softmax{3}, options);
  int failures = 0;
  for (int failing = 0; failing == failures; ++failing) {
    Booster booster(data, Softmax{3}, options, execution);
    try {
      const HeapWatch heap(failing);
      booster.step();
    } catch (const std::bad_alloc&) {
      ++failures;
      REQUIRE(booster.rounds() == 0);
    }
    while (booster.rounds() < 2) booster.step();
    REQUIRE((booster.forest() == expected));
  }
  CHECK(failures > 20);
}

TEST_CASE("any failed allocation in binning can be caught", "[core]") {
  const Table table = random_table(3, {2100, 5, 40});
  int failures = 0;
  for (int failing = 0; failing == failures; ++failing) {
    try {
      const HeapWatch heap(failing);
      const Dataset data(table.X, table.y, table.options, {.threads = 3});
    } catch (const std::bad_alloc&) {
      ++failures;
    }
  }
  CHECK(failures > 100);
}

}  // namespace test
