#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/grow/binned_node.hpp"

namespace spinney::detail {

/// Which rows are in which part of a tree. Part 0 is the root, and dividing a part gives its rows
/// to two others. The rows are cut into blocks that never exchange rows, so blocks are divided in
/// parallel with nothing to merge, and a block's data stays in one core's cache.
class Partition {
 public:
  Partition(std::size_t rows, Workers& workers)
      : workers_(&workers), rows_(rows), scratch_(workers.count()) {
    if (rows == 0) return;  // an empty shard has no blocks
    const std::size_t threads = workers.count();
    std::size_t wanted =
        ceil_div(rows, std::clamp<std::size_t>(ceil_div(rows, threads), 1024, 1 << 16));
    if (wanted > threads) wanted = round_up(wanted, threads);
    block_rows_ = round_up(ceil_div(rows, wanted), 64);
    blocks_ = ceil_div(rows, block_rows_);
  }

  [[nodiscard]] std::size_t blocks() const { return blocks_; }

  /// They are in rising order until the part is divided.
  [[nodiscard]] std::span<const Row> rows(std::size_t part, std::size_t block) const {
    const Run run = runs_[part * blocks_ + block];
    return {rows_.data() + run.begin, run.size};
  }

  [[nodiscard]] std::size_t rows_in(std::size_t part) const {
    std::size_t total = 0;
    for (std::size_t block = 0; block < blocks_; ++block) total += rows(part, block).size();
    return total;
  }

  /// Starts a tree. `choose(range, out)` writes the rows of a block that are in the root, in rising
  /// order, and returns their number. Returns the total.
  std::size_t reset(Callback<std::size_t(Range, Row*)> choose) {
    make_room(1);
    has_all_rows_ = false;
    workers_->run_blocks(rows_.size(), block_rows_, [&](Range block, std::size_t) {
      const std::size_t chosen = choose(block, &rows_[block.begin]);
      runs_[block.begin / block_rows_] = {static_cast<Row>(block.begin), static_cast<Row>(chosen)};
    });
    return rows_in(0);
  }

  void reset_to_all_rows() {
    if (!std::exchange(has_all_rows_, false))
      reset([](Range block, Row* out) { return list_all(block, out); });
  }

  /// After this, the parts below `parts` may be filled.
  void make_room(std::size_t parts) {
    if (runs_.size() < parts * blocks_) runs_.resize(parts * blocks_);
  }

  /// A part, and the two that get its rows. The left may be the part itself.
  struct Division {
    std::size_t part;
    std::size_t left;
    std::size_t right;
  };

  void divide(const Division& division, std::size_t block, const BinnedNode& question,
              std::size_t worker) {
    const Run run = runs_[division.part * blocks_ + block];
    const auto lefts = static_cast<Row>(
        question.divide({rows_.data() + run.begin, run.size}, workers_->isa(), scratch_[worker]));
    runs_[division.left * blocks_ + block] = {run.begin, lefts};
    runs_[division.right * blocks_ + block] = {run.begin + lefts, run.size - lefts};
  }

  /// Makes part i of what was part parts[i], so that a grown tree's leaves number the parts.
  void renumber(std::span<const std::size_t> parts) {
    spare_runs_.resize(std::max(spare_runs_.size(), parts.size() * blocks_));
    for (std::size_t i = 0; i < parts.size(); ++i)
      std::copy_n(runs_.data() + parts[i] * blocks_, blocks_, spare_runs_.data() + i * blocks_);
    runs_.swap(spare_runs_);
  }

  /// Starts again with all rows, and puts those of each of a tree's leaves in the part of its
  /// number.
  void follow(const BinnedRows& data, const Tree& tree) {
    reset_to_all_rows();
    make_room(tree.leaves.size());
    const std::size_t root = leftmost_leaf(tree, tree.root());
    for (std::size_t block = 0; block < blocks_; ++block)
      runs_[root * blocks_ + block] = runs_[block];
    std::vector<BinnedNode> questions(tree.nodes.size());
    for (std::size_t n = 0; n < questions.size(); ++n) questions[n].ask(data, tree, tree.nodes[n]);
    workers_->run(blocks_, [&](std::size_t block, std::size_t worker) {
      for (std::size_t n = 0; n < questions.size(); ++n) {
        const std::size_t left = leftmost_leaf(tree, tree.nodes[n].left);
        divide({left, left, leftmost_leaf(tree, tree.nodes[n].right)}, block, questions[n], worker);
      }
    });
  }

  /// scores[row] += the value of the row's leaf, for a tree of one output. It then puts all rows
  /// back in the root, while they are in cache.
  void add_leaf_values(const Tree& tree, double* scores) {
    reset([&](Range block, Row* out) {
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        const double value = tree.leaves[leaf].value;
#pragma GCC unroll 4
        for (const Row row : rows(leaf, block.begin / block_rows_)) scores[row] += value;
      }
      return list_all(block, out);
    });
    has_all_rows_ = true;
  }

 private:
  static std::size_t list_all(Range block, Row* out) {
    // Whole groups, which -O2 vectorises. Only the last block ends within one, in the padding.
    for (auto first = static_cast<Row>(block.begin); first < block.end; first += 16, out += 16) {
      for (Row i = 0; i < 16; ++i) out[i] = first + i;
    }
    return block.size();
  }

  struct Run {
    Row begin;
    Row size;
  };

  Workers* workers_;
  Buffer<Row> rows_;
  std::size_t block_rows_ = 1;
  std::size_t blocks_ = 0;
  bool has_all_rows_ = false;
  std::vector<Run> runs_;  // by part, then by block
  std::vector<Run> spare_runs_;
  std::vector<BinnedNode::Scratch> scratch_;
};

}  // namespace spinney::detail
