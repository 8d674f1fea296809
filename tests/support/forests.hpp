#pragma once

// Forests made without training, with every kind of node.

#include <spinney/model/forest.hpp>
#include <string>

#include "support/random.hpp"

namespace test {

using namespace spinney;

/// Thresholds and categories are whole numbers from -2 up to `values` - 2, so that random rows meet
/// them.
inline Tree random_tree(Random& random, int nodes, int features, int values = 8) {
  Tree tree{.leaves = {{random.signed_unit(), 1, 1}}};
  for (int i = 0; i < nodes; ++i) {
    const int leaf = random.chance(0.3) ? i : random.below(i + 1);
    for (Node& parent : tree.nodes) {
      if (parent.left == ~leaf) parent.left = i;
      if (parent.right == ~leaf) parent.right = i;
    }
    Node node{.feature = static_cast<std::uint32_t>(random.below(features)),
              .left = ~leaf,
              .right = ~(i + 1),
              .categorical = random.chance(0.2),
              .missing = static_cast<Missing>(random.below(3)),
              .missing_left = random.chance(0.5),
              .float_codes = random.chance(0.3),
              .threshold = random.chance(0.02)
                               ? random.one_of({math::infinity, -math::infinity, 1e200})
                               : random.below(values) - 2.0,
              .first_category = static_cast<std::uint32_t>(tree.categories.size()),
              .gain = random.unit(),
              .unsplit = tree.leaves[leaf]};
    for (int code = 0; node.categorical && code < values - 2; ++code) {
      if (random.chance(values > 50 && i % 8 != 0 ? 0.99 : 0.5)) continue;
      tree.categories.push_back(code);
      ++node.category_count;
    }
    tree.nodes.push_back(node);
    tree.leaves.push_back({random.signed_unit(), random.unit(), 5});
  }
  return tree;
}

inline Forest random_forest(int seed, int outputs, int rounds, int most_nodes, int features = 5,
                            int values = 8) {
  Random random(seed);
  Forest forest{.link = outputs > 1 ? Link::softmax : Link::sigmoid};
  for (int j = 0; j < features; ++j) forest.schema.features.push_back({"x" + std::to_string(j)});
  for (int k = 0; k < outputs; ++k) forest.start_scores.push_back(random.signed_unit());
  for (int t = 0; t < outputs * rounds; ++t) {
    forest.trees.push_back(random_tree(random, random.below(most_nodes + 1), features, values));
  }
  return forest;
}

/// Rounds of any size, whose trees feed one output, several or all.
inline Forest mixed_forest(int seed, int outputs, int rounds, int most_nodes, int features = 5,
                           int values = 8) {
  Random random(seed);
  Forest forest = random_forest(seed, outputs, 0, 0, features, values);
  for (int round = 0; round < rounds; ++round) {
    for (int left = 1 + random.below(3); left > 0; --left) {
      const bool feeds_all = forest.trees.empty() || random.chance(0.3);
      const int first = feeds_all ? 0 : random.below(outputs);
      const int width = feeds_all ? outputs : random.one_of({1, outputs - first});
      Tree tree = random_tree(random, random.below(most_nodes + 1), features, values);
      if (width > 1) tree.values.resize(width * (tree.nodes.size() + tree.leaves.size()));
      for (double& value : tree.values) value = random.signed_unit();
      forest.trees.push_back(tree);
      forest.places.push_back(
          {static_cast<std::uint32_t>(round), static_cast<std::uint32_t>(first)});
    }
  }
  return forest;
}

}  // namespace test
