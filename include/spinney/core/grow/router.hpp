#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/grow/binned_node.hpp"

namespace spinney::detail {

/// Sends all rows of a dataset down a tree that was grown on the same bins.
class Router {
 public:
  explicit Router(Workers& workers) : workers_(&workers), spaces_(workers.count()) {}

  /// scores[row] += the value of the row's leaf; each further output's scores are `stride` on.
  void add_leaf_values(const BinnedRows& data, const Tree& tree, double* scores,
                       std::size_t stride = 0) {
    if (binned_nodes_.size() < tree.nodes.size()) binned_nodes_.resize(tree.nodes.size());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i)
      binned_nodes_[i].ask(data, tree, tree.nodes[i]);
    const bool can_sweep = plan_sweeps(tree);
    values_.clear();
    for (std::size_t j = 0; j < tree.width(); ++j) {
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
        values_.push_back(tree.values_at(leaf_child(leaf))[j]);
    }
    values_.resize(values_.size() + 16);  // `pick` reads past the last table
    workers_->run_blocks(data.rows(), block_rows, [&](Range block, std::size_t worker) {
      if (can_sweep) return route_by_sweeps(tree, block, scores, stride);
      route_by_lists(tree, block, spaces_[worker], scores, stride);
    });
  }

 private:
  static constexpr std::size_t block_rows = 4096;

  struct Workspace {
    BinnedNode::Scratch scratch;
    std::vector<Row> rows;
    std::vector<std::span<Row>> rows_of_node;
  };

  static std::uint8_t label_of(const Tree& tree, std::int32_t at) {
    return static_cast<std::uint8_t>(leftmost_leaf(tree, at));
  }

  /// Sweeps cost in proportion to the nodes, and lists to the depth, but some 20 times as much.
  bool plan_sweeps(const Tree& tree) {
    if (!has_byte_shuffle(workers_->isa()) || tree.leaves.size() > 160) return false;
    sweeps_.clear();
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      const BinnedNode& binned_node = binned_nodes_[i];
      if (binned_node.byte_column() == nullptr) return false;
      sweeps_.push_back({binned_node.byte_column(), binned_node.left_codes(),
                         label_of(tree, node.left), label_of(tree, node.right)});
    }
    return true;
  }

  void route_by_sweeps(const Tree& tree, Range block, double* scores, std::size_t stride) const {
    alignas(64) std::array<std::uint8_t, block_rows> leaves;
    SPINNEY_KERNEL(workers_->isa(), sweep_rows)
    (sweeps_, label_of(tree, tree.root()), block, leaves.data());
    for (std::size_t j = 0; j < tree.width(); ++j) {
      const std::span values(&values_[j * tree.leaves.size()], tree.leaves.size());
      SPINNEY_KERNEL(workers_->isa(), add_leaf_values)
      (values, {leaves.data(), block.size()}, scores + j * stride + block.begin);
    }
  }

  void route_by_lists(const Tree& tree, Range block, Workspace& space, double* scores,
                      std::size_t stride) const {
    space.rows.resize(block.size());
    std::iota(space.rows.begin(), space.rows.end(), static_cast<Row>(block.begin));
    space.rows_of_node.resize(tree.nodes.size());
    const auto send = [&](std::int32_t child, std::span<Row> rows) {
      if (is_leaf(child)) {
        double* own = scores;
        for (const double value : tree.values_at(child)) {
          for (const Row row : rows) own[row] += value;
          own += stride;
        }
      } else {
        space.rows_of_node[to_size(child)] = rows;
      }
    };
    send(tree.root(), space.rows);
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const std::span<Row> rows = space.rows_of_node[i];
      const std::size_t lefts = binned_nodes_[i].divide(rows, workers_->isa(), space.scratch);
      send(tree.nodes[i].left, rows.first(lefts));
      send(tree.nodes[i].right, rows.subspan(lefts));
    }
  }

  Workers* workers_;
  std::vector<BinnedNode> binned_nodes_;
  std::vector<Sweep> sweeps_;
  std::vector<double> values_;  // by output, then by leaf
  std::vector<Workspace> spaces_;
};

}  // namespace spinney::detail
