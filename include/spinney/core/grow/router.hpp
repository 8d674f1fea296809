#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/grow/binned_node.hpp"
#include "spinney/core/grow/histogram.hpp"

namespace spinney::detail {

/// Sends all rows of a dataset down a tree that was grown on the same bins.
class Router {
 public:
  /// A row's leaf in a tree with no more is noted in one byte.
  static constexpr std::size_t most_noted_leaves = 256;

  explicit Router(Workers& workers) : workers_(&workers), spaces_(workers.count()) {}

  /// scores[row] += the value of the row's leaf; each further output's scores are `stride` on.
  void add_leaf_values(const BinnedRows& data, const Tree& tree, double* scores,
                       std::size_t stride = 0) {
    ask(data, tree);
    list_values(tree);
    workers_->run_blocks(data.rows(), block_rows, [&](Range block, std::size_t worker) {
      if (tree.leaves.size() <= most_noted_leaves) {
        note_leaves(tree, block, spaces_[worker]);
        return add_to_block(tree, block, scores, stride);
      }
      route_by_lists(tree, block, spaces_[worker], [&](std::int32_t leaf, std::span<Row> rows) {
        for (double* own = scores; const double value : tree.values_at(leaf)) {
          for (const Row row : rows) own[row] += value;
          own += stride;
        }
      });
    });
  }

  /// Notes each row's leaf, and returns this rank's sums of the leaves for each output in turn.
  std::vector<Cell> sum_leaves(const BinnedRows& data, const Tree& tree,
                               std::span<const Gradients> outputs) {
    ask(data, tree);
    const std::size_t leaves = tree.leaves.size();
    const std::size_t together = outputs.size() == 1 ? 1 : outputs_together;
    std::vector<Gradients> padded(outputs.begin(), outputs.end());
    padded.resize(round_up(outputs.size(), together), outputs.back());
    const std::size_t cells = 4 * leaves * padded.size();
    const Isa isa = workers_->isa();
    for (Workspace& space : spaces_) space.has_sums = false;
    workers_->run_blocks(data.rows(), block_rows, [&](Range block, std::size_t worker) {
      Workspace& space = spaces_[worker];
      if (space.sums.size() < cells) space.sums = Buffer<Cell>(2 * cells);
      if (!std::exchange(space.has_sums, true)) std::fill_n(space.sums.data(), cells, Cell{});
      note_leaves(tree, block, space);
      if (together == 1) {
        SPINNEY_KERNEL(isa, add_to_leaves)(leaves_.data(), padded[0], block, space.sums.data());
        return;
      }
      for (std::size_t k = 0; k < padded.size(); k += together) {
        SPINNEY_KERNEL(isa, add_outputs_to_leaves)
        (leaves_.data(), &padded[k], block, &space.sums[4 * leaves * k]);
      }
    });
    std::vector<Cell> sums(leaves * outputs.size());
    for (const Workspace& space : spaces_) {
      for (std::size_t k = 0; space.has_sums && k < outputs.size(); ++k) {
        const Cell* own = &space.sums[4 * leaves * (k - k % together) + k % together];
        for (std::size_t i = 0; i < 4 * leaves; ++i) sums[k * leaves + i / 4] += own[i * together];
      }
    }
    return sums;
  }

  /// `add_leaf_values` for the rows and the splits that `sum_leaves` was last given.
  void add_to_noted_leaves(const Tree& tree, double* scores, std::size_t stride) {
    list_values(tree);
    workers_->run_blocks(rows_, block_rows, [&](Range block, std::size_t) {
      add_to_block(tree, block, scores, stride);
    });
  }

 private:
  static constexpr std::size_t block_rows = 4096;

  struct Workspace {
    BinnedNode::Scratch scratch;
    std::vector<Row> rows;
    std::vector<std::span<Row>> rows_of_node;
    Buffer<Cell> sums;
    bool has_sums = false;
  };

  static std::uint8_t label_of(const Tree& tree, std::int32_t at) {
    return static_cast<std::uint8_t>(leftmost_leaf(tree, at));
  }

  /// Sweeps cost in proportion to the nodes, and lists to the depth, but some 40 times as much.
  void ask(const BinnedRows& data, const Tree& tree) {
    rows_ = data.rows();
    if (leaves_.size() < rows_) leaves_ = Buffer<std::uint8_t>(rows_);
    if (binned_nodes_.size() < tree.nodes.size()) binned_nodes_.resize(tree.nodes.size());
    sweeps_.clear();
    can_sweep_ = has_byte_shuffle(workers_->isa()) && tree.leaves.size() <= most_noted_leaves;
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      BinnedNode& binned = binned_nodes_[i];
      binned.ask(data, tree, node);
      can_sweep_ = can_sweep_ && binned.byte_column() != nullptr;
      if (!can_sweep_) continue;
      sweeps_.push_back({binned.byte_column(), binned.left_codes(), binned.right_run(),
                         label_of(tree, node.left), label_of(tree, node.right)});
    }
  }

  void list_values(const Tree& tree) {
    values_.clear();
    for (std::size_t j = 0; j < tree.width(); ++j) {
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
        values_.push_back(tree.values_at(leaf_child(leaf))[j]);
    }
    values_.resize(values_.size() + 16);  // `pick` reads past the last table
  }

  void note_leaves(const Tree& tree, Range block, Workspace& space) {
    std::uint8_t* const leaves = leaves_.data();
    if (can_sweep_) {
      return SPINNEY_KERNEL(workers_->isa(), sweep_rows)(sweeps_, label_of(tree, tree.root()),
                                                         block, leaves + block.begin);
    }
    route_by_lists(tree, block, space, [leaves](std::int32_t leaf, std::span<Row> rows) {
      for (const Row row : rows) leaves[row] = static_cast<std::uint8_t>(leaf_index(leaf));
    });
  }

  void add_to_block(const Tree& tree, Range block, double* scores, std::size_t stride) const {
    for (std::size_t j = 0; j < tree.width(); ++j) {
      const std::span values(&values_[j * tree.leaves.size()], tree.leaves.size());
      SPINNEY_KERNEL(workers_->isa(), add_leaf_values)
      (values, {&leaves_[block.begin], block.size()}, scores + j * stride + block.begin);
    }
  }

  void route_by_lists(const Tree& tree, Range block, Workspace& space,
                      Callback<void(std::int32_t, std::span<Row>)> reach_leaf) const {
    space.rows.resize(block.size());
    std::iota(space.rows.begin(), space.rows.end(), static_cast<Row>(block.begin));
    space.rows_of_node.resize(tree.nodes.size());
    const auto send = [&](std::int32_t child, std::span<Row> rows) {
      if (is_leaf(child)) return reach_leaf(child, rows);
      space.rows_of_node[to_size(child)] = rows;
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
  std::size_t rows_ = 0;
  Buffer<std::uint8_t> leaves_;  // by row
  std::vector<BinnedNode> binned_nodes_;
  bool can_sweep_ = false;
  std::vector<Sweep> sweeps_;
  std::vector<double> values_;  // by output, then by leaf
  std::vector<Workspace> spaces_;
};

}  // namespace spinney::detail
