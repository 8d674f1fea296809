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
  detail::Magnitudes bound;
  const auto rows = random_gradients(random, data.rows(), bound);
  const detail::Gradients gradients{rows.data(), {bound, rows.size()}};
  std::vector<detail::Cell> sums(tree.leaves.size());
  std::vector<double> values(rows.size());
  for (int i = 0; i < table.X.rows(); ++i) {
    sums[tree.leaf_of(table.X.row(i))] += gradients.scale.to_cell(rows[i]);
    values[i] = tree.leaves[tree.leaf_of(table.X.row(i))].value;
  }
  for (const Isa isa : supported_isas()) {
    detail::Workers workers({.threads = 2, .isa = isa});
    detail::Router router(workers);
    const auto found = router.sum_leaves(detail::contents_of(data), tree, {&gradients, 1});
    for (std::size_t leaf = 0; leaf < sums.size(); ++leaf)
      REQUIRE(gradients.scale.to_sums(found[leaf]) == gradients.scale.to_sums(sums[leaf]));
    std::vector<double> scores(rows.size());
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
