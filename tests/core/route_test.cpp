#include <algorithm>
#include <spinney/core/grow/router.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/internals.hpp"
#include "support/isas.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("a question divides stored rows as its node divides raw ones", "[core]") {
  const Table table = table_of_every_storage(2, 9000);
  const Dataset data(table.X, table.y, table.options);
  const Tree tree =
      forest_of(data, SquaredError{}, {.rounds = 1, .tree = {.max_leaves = 400, .min_rows = 2}})
          .trees[0];
  Random random(1);
  detail::BinnedNode question;
  detail::BinnedNode::Scratch scratch;
  for (const Node& node : tree.nodes) {
    question.ask(detail::contents_of(data), tree, node);
    const auto rows = random_rows(random, data.rows(), random.one_of({1.0, 0.5, 0.09, 0.004}));
    std::vector<detail::Row> expected = rows;
    const auto first_right = std::stable_partition(
        expected.begin(), expected.end(),
        [&](detail::Row row) { return tree.goes_left(node, table.X(row, node.feature)); });
    for (const Isa isa : supported_isas()) {
      std::vector<detail::Row> divided = rows;
      REQUIRE(question.divide(divided, isa, scratch) ==
              static_cast<std::size_t>(first_right - expected.begin()));
      REQUIRE((divided == expected));
    }
  }
}

TEST_CASE("the router sums each leaf's rows, and adds values to the rows it noted", "[core]") {
  const Table table = GENERATE(random_table(3, {5003, 20}), table_of_every_storage(3, 5003));
  const Dataset data(table.X, table.y, table.options);
  const Tree tree = forest_of(data, SquaredError{}, {.rounds = 1}).trees[0];
  Random random(2);
  const std::size_t outputs = GENERATE(1, 2, 5);
  const std::size_t leaves = tree.leaves.size();
  std::vector<std::vector<detail::RowGradient>> rows(outputs);
  std::vector<detail::Gradients> gradients;
  std::vector<detail::Cell> sums(outputs * leaves);
  std::vector<double> values(data.rows());
  for (std::size_t k = 0; k < outputs; ++k) {
    detail::Magnitudes bound;
    rows[k] = random_gradients(random, data.rows(), bound);
    bound.gradient *= static_cast<double>(1 + 3 * k);  // so that the outputs' units differ
    gradients.push_back({rows[k].data(), {bound, data.rows()}});
    for (int i = 0; i < table.X.rows(); ++i) {
      const auto leaf = tree.leaf_of(table.X.row(i));
      sums[k * leaves + leaf] += gradients[k].scale.to_cell(rows[k][i]);
      values[i] = tree.leaves[leaf].value;
    }
  }
  for (const Isa isa : supported_isas()) {
    detail::Workers workers({.threads = 2, .isa = isa});
    detail::Router router(workers);
    const auto found = router.sum_leaves(detail::contents_of(data), tree, gradients);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const detail::FixedPoint& scale = gradients[i / leaves].scale;
      REQUIRE(scale.to_sums(found[i]) == scale.to_sums(sums[i]));
    }
    std::vector<double> scores(data.rows());
    router.add_to_noted_leaves(tree, scores.data(), 0);
    CHECK((scores == values));
  }
}

TEST_CASE("the router gives each row its leaf's value", "[core]") {
  const Table table = GENERATE(random_table(3, {5003, 20}), table_of_every_storage(3, 5003));
  const Dataset data(table.X, table.y, table.options);
  const int leaves = GENERATE(2, 31, 256, 300);
  const Tree tree =
      forest_of(data, SquaredError{}, {.rounds = 1, .tree = {.max_leaves = leaves, .min_rows = 2}})
          .trees[0];
  std::vector<double> expected(data.rows());
  for (int i = 0; i < table.X.rows(); ++i)
    expected[i] = 1 + tree.leaves[tree.leaf_of(table.X.row(i))].value;
  for (const Isa isa : supported_isas()) {
    detail::Workers workers({.threads = 2, .isa = isa});
    std::vector<double> scores(data.rows(), 1);
    detail::Router(workers).add_leaf_values(detail::contents_of(data), tree, scores.data());
    CHECK((scores == expected));
  }
}

}  // namespace test
