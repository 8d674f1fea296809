#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/grow/binned_node.hpp"

namespace spinney::detail {

/// Which rows are in which leaf. Rows are cut into blocks that never exchange rows, so blocks are
/// divided in parallel with nothing to merge, and a block's data stays in one core's cache.
class Partition {
 public:
  Partition(std::size_t rows, Workers& workers)
      : workers_(&workers), rows_(rows), scratch_(workers.count()) {
    if (rows == 0) return;  // an empty shard has no blocks
    const std::size_t even_share =
        workers.count() == 1 ? rows : ceil_div(rows, 4 * workers.count());
    const std::size_t wanted = ceil_div(rows, std::clamp<std::size_t>(even_share, 1024, 1 << 15));
    block_rows_ = round_up(ceil_div(rows, wanted), 64);
    blocks_ = ceil_div(rows, block_rows_);
  }

  [[nodiscard]] std::size_t blocks() const { return blocks_; }

  /// In rising order.
  [[nodiscard]] std::span<const Row> rows(std::size_t leaf, std::size_t block) const {
    const Run run = runs_[leaf * blocks_ + block];
    return {rows_.data() + run.begin, run.size};
  }

  [[nodiscard]] std::size_t rows_in(std::size_t leaf) const {
    std::size_t total = 0;
    for (std::size_t block = 0; block < blocks_; ++block) total += rows(leaf, block).size();
    return total;
  }

  /// Starts a tree. `choose(range, out)` writes the rows of a block that are in the root, in rising
  /// order, and returns their number. Returns the total.
  template <class Choose>
  std::size_t reset(const Choose& choose) {
    runs_.resize(blocks_);
    workers_->run_blocks(rows_.size(), block_rows_, [&](Range block, std::size_t) {
      const std::size_t chosen = choose(block, &rows_[block.begin]);
      runs_[block.begin / block_rows_] = {static_cast<Row>(block.begin), static_cast<Row>(chosen)};
    });
    return rows_in(0);
  }

  std::size_t reset_to_all_rows() {
    return reset([](Range block, Row* out) {
      // Whole groups, which -O2 vectorises. Only the last block ends within one, in the padding.
      for (auto first = static_cast<Row>(block.begin); first < block.end; first += 16, out += 16) {
        for (Row i = 0; i < 16; ++i) out[i] = first + i;
      }
      return block.size();
    });
  }

  /// The left side stays `leaf`, and the right side becomes the next new leaf.
  void split(std::size_t leaf, std::size_t leaf_rows, const BinnedNode& binned_node) {
    const std::size_t right = runs_.size();
    runs_.resize(right + blocks_);
    const auto divide_block = [&](std::size_t block, std::size_t worker) {
      Run& run = runs_[leaf * blocks_ + block];
      const auto lefts = static_cast<Row>(binned_node.divide({rows_.data() + run.begin, run.size},
                                                             workers_->isa(), scratch_[worker]));
      runs_[right + block] = {run.begin + lefts, run.size - lefts};
      run.size = lefts;
    };
    workers_->run(blocks_, divide_block, workers_->count_for(leaf_rows, 512));
  }

  /// Starts again with all rows, and puts them in the leaves of a tree that the grower numbered.
  void follow(const Dataset& data, const Tree& tree) {
    reset_to_all_rows();
    BinnedNode binned_node;
    for (const Node& node : tree.nodes) {
      binned_node.ask(data, tree, node);
      split(leftmost_leaf(tree, node.left), data.rows(), binned_node);
    }
  }

  /// scores[row] += the value of the row's leaf; each further output's scores are `stride` on.
  void add_leaf_values(const Tree& tree, double* scores, std::size_t stride = 0) const {
    const std::size_t width = tree.width();
    workers_->run(blocks_ * width, [&](std::size_t task, std::size_t) {
      const std::size_t output = task % width;
      double* own = scores + output * stride;
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        const double value = tree.values_at(leaf_child(leaf))[output];
        for (const Row row : rows(leaf, task / width)) own[row] += value;
      }
    });
  }

 private:
  struct Run {
    Row begin;
    Row size;
  };

  Workers* workers_;
  Buffer<Row> rows_;
  std::size_t block_rows_ = 1;
  std::size_t blocks_ = 0;
  std::vector<Run> runs_;  // by leaf, then by block
  std::vector<BinnedNode::Scratch> scratch_;
};

}  // namespace spinney::detail
