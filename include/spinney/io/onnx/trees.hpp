#pragma once

// Trees as the operator TreeEnsemble, which alone computes in doubles. Its true side is our
// left.

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/io/onnx/graph.hpp"
#include "spinney/io/onnx/tree_inputs.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::onnx {

class Ensemble {
 public:
  explicit Ensemble(const TreeInputs& inputs) : inputs_(inputs) {}

  /// Each leaf adds its weight to `target`.
  void add(const Tree& tree, const std::vector<double>& weights, std::size_t target) {
    if (tree.nodes.empty()) {
      // A root must be a node, and onnxruntime takes the wrong leaf if both its sides are the same.
      return add({{{.left = ~0, .right = ~1}}}, {weights[0], weights[0]}, target);
    }
    const auto first_node = static_cast<std::int32_t>(modes_.size());
    const auto first_leaf = static_cast<std::int32_t>(weights_.size());
    roots_.push_back(first_node);
    weights_.insert(weights_.end(), weights.begin(), weights.end());
    targets_.resize(weights_.size(), static_cast<std::int32_t>(target));
    // onnxruntime may merge a set with the one on its false side, if they read the same column, and
    // then loses where the second sends NaN.
    std::vector<std::size_t> copies(tree.nodes.size());
    // ONNX's reference evaluator reads the sets depth first, and onnxruntime in the nodes' order.
    const std::vector<std::size_t> order = depth_first(tree);
    std::vector<std::int32_t> ids(order.size());
    for (std::int32_t id = first_node; const std::size_t n : order) ids[n] = id++;
    for (const std::size_t n : order) {
      const Node& node = tree.nodes[n];
      if (node.categorical && !is_leaf(node.right) && tree.node_at(node.right).categorical)
        copies[to_size(node.right)] = 1 - copies[n];
      add_question(tree, node, copies[n]);
      for (const auto& [side, child] : {std::pair{&left_, node.left}, {&right_, node.right}}) {
        side->are_leaves.push_back(is_leaf(child) ? 1 : 0);
        side->ids.push_back(is_leaf(child) ? first_leaf + ~child : ids[to_size(child)]);
      }
    }
  }

  /// Rows x targets: the sum of each target's trees.
  Value sums(Graph& graph, const Value& matrix, std::size_t targets) const {
    return graph.apply_ml("TreeEnsemble", matrix,
                          {{"n_targets", static_cast<std::int64_t>(targets)},
                           {"tree_roots", roots_},
                           {"nodes_featureids", columns_},
                           {"nodes_modes", Tensor(Type::uint8, modes_)},
                           {"nodes_splits", Tensor(Type::float64, thresholds_)},
                           {"nodes_missing_value_tracks_true", nan_goes_left_},
                           {"nodes_trueleafs", left_.are_leaves},
                           {"nodes_truenodeids", left_.ids},
                           {"nodes_falseleafs", right_.are_leaves},
                           {"nodes_falsenodeids", right_.ids},
                           {"membership_values", Tensor(Type::float64, members_)},
                           {"leaf_targetids", targets_},
                           {"leaf_weights", Tensor(Type::float64, weights_)}});
  }

 private:
  static constexpr std::uint8_t at_most = 0;
  static constexpr std::uint8_t is_member = 6;

  struct Side {
    std::vector<std::int32_t> are_leaves;
    std::vector<std::int32_t> ids;
  };

  /// Each node comes before its left subtree, and that before its right one.
  static std::vector<std::size_t> depth_first(const Tree& tree) {
    std::vector<std::size_t> order;
    for (std::vector<std::int32_t> waiting{tree.root()}; !waiting.empty();) {
      const std::int32_t at = waiting.back();
      waiting.pop_back();
      if (is_leaf(at)) continue;
      order.push_back(to_size(at));
      waiting.insert(waiting.end(), {tree.node_at(at).right, tree.node_at(at).left});
    }
    return order;
  }

  void add_question(const Tree& tree, const Node& node, std::size_t copy) {
    columns_.push_back(inputs_.column_for(node, copy));
    nan_goes_left_.push_back(tree.goes_left(node, math::nan) ? 1 : 0);
    // An empty set crashes onnxruntime, so it becomes a threshold below every code.
    const bool is_set = node.categorical && node.category_count > 0;
    modes_.push_back(is_set ? is_member : at_most);
    thresholds_.push_back(node.categorical ? TreeInputs::no_code - 1 : node.threshold);
    if (!is_set) return;
    for (const std::int32_t code : tree.left_categories(node))
      members_.push_back(code == 0 ? TreeInputs::first_code : code);
    members_.push_back(math::nan);
  }

  const TreeInputs& inputs_;
  std::vector<std::int32_t> roots_;
  std::vector<std::int32_t> columns_;
  std::vector<std::uint8_t> modes_;
  std::vector<double> thresholds_;
  std::vector<std::int32_t> nan_goes_left_;
  Side left_;
  Side right_;
  /// Each set in turn, ended by NaN.
  std::vector<double> members_;
  std::vector<std::int32_t> targets_;
  std::vector<double> weights_;
};

}  // namespace spinney::detail::onnx
