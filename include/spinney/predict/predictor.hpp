#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/buffer.hpp"
#include "spinney/core/workers.hpp"
#include "spinney/predict/row_predictor.hpp"
#include "spinney/predict/sweep_engine.hpp"

namespace spinney::detail {

/// Which of a model's predictions are wanted.
struct Request {
  std::size_t rounds;
  bool raw;
};

/// The predictions for some consecutive rows.
struct BlockScores {
  /// Off a power of two, so that one row's outputs do not share a cache set.
  static constexpr std::size_t stride = ranked_rows + row_padding;

  Range rows;
  double* values;

  double& operator()(std::size_t row, std::size_t output) const {
    return values[output * stride + row - rows.begin];
  }
};

/// A forest's engines, and the steps from rows to predictions around them.
class Predictor {
 public:
  /// `forest` must outlive this.
  explicit Predictor(const Forest& forest) : Predictor(RankedForest(forest)) {}
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  template <class Values>
  void predict_row(const Values& row, Request request, Isa isa, std::span<double> out) const {
    if (request.rounds == 0) {
      std::copy(forest_->start_scores.begin(), forest_->start_scores.end(), out.begin());
    } else {
      rows_.sum(row, request.rounds * forest_->trees_per_round(), isa, out);
    }
    if (request.raw) return;
    for (double& score : out) score = link_input(*forest_, score, request.rounds);
    apply_link(forest_->link, out);
  }

  /// Calls `keep(scores)` for each block of rows, in parallel.
  template <class Table>
  void predict(const Table& table, Request request, Workers& workers,
               const std::function<void(const BlockScores&)>& keep) const {
    std::vector<Scratch> scratch(std::min(workers.count(), ceil_div(table.rows, ranked_rows)));
    workers.run_blocks(table.rows, ranked_rows, [&](Range rows, std::size_t worker) {
      Buffer<double>& values = scratch[worker].scores;
      if (values.size() == 0) values = Buffer<double>(forest_->outputs() * BlockScores::stride);
      const BlockScores scores{rows, values.data()};
      if constexpr (!Table::is_sparse) {
        // Without a byte shuffle, a sweep tests sets slowly.
        const bool slow_sweeps = !has_byte_shuffle(workers.isa()) && sweeps_.uses_sets();
        if (rows.size() < 16 || slow_sweeps) {
          predict_singly(table, request, workers.isa(), scores);
          return keep(scores);
        }
      }
      predict_block(rank(table, rows, workers.isa(), scratch[worker]), request, workers.isa(),
                    scores);
      keep(scores);
    });
  }

  /// Writes the leaves of the first `trees` to `out`: table.rows for each tree in turn.
  template <class Table>
  void find_leaves(const Table& table, std::size_t trees, Workers& workers, int* out) const {
    std::vector<Scratch> scratch(std::min(workers.count(), ceil_div(table.rows, ranked_rows)));
    workers.run_blocks(table.rows, ranked_rows, [&](Range rows, std::size_t worker) {
      const std::uint8_t* block = rank(table, rows, workers.isa(), scratch[worker]);
      for (std::size_t t = 0; t < trees; ++t) {
        const std::span leaves(out + t * table.rows + rows.begin, rows.size());
        sweeps_.find_leaves(t, block, rows.size(), workers.isa(), leaves.data());
        const std::vector<std::int32_t>& ids = forest_->trees[t].leaf_ids;
        if (ids.empty()) continue;
        for (int& leaf : leaves) leaf = ids[to_size(leaf)];
      }
    });
  }

 private:
  struct Scratch {
    Buffer<std::uint8_t> block;
    Buffer<double> scores;
  };

  explicit Predictor(const RankedForest& ranked)
      : forest_(&ranked.forest()),
        axes_(ranked.axes),
        columns_(axes_, forest_->absent_value()),
        sweeps_(ranked, columns_),
        rows_(ranked, axes_) {}

  template <class Table>
  const std::uint8_t* rank(const Table& table, Range rows, Isa isa, Scratch& scratch) const {
    if (scratch.block.data() == nullptr) {
      scratch.block = Buffer<std::uint8_t>(columns_.count() * ranked_rows);
      std::memset(scratch.block.data(), 0, scratch.block.size());  // sweeps read past the last row
    }
    columns_.fill(table, rows, isa, scratch.block.data());
    return scratch.block.data();
  }

  void predict_block(const std::uint8_t* block, Request request, Isa isa,
                     const BlockScores& scores) const {
    const Forest& forest = *forest_;
    const std::size_t rows = scores.rows.size();
    const std::size_t parallel = forest.parallel_trees;
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      const std::span column(&scores(scores.rows.begin, k), round_up(rows, row_padding));
      std::fill(column.begin(), column.end(), request.rounds == 0 ? forest.start_scores[k] : 0);
      for (std::size_t round = 0; round < request.rounds; ++round) {
        const std::size_t first = round * forest.trees_per_round() + k * parallel;
        for (std::size_t t = first; t < first + parallel; ++t) {
          sweeps_.add_values(t, block, rows, isa, column.data());
        }
      }
      if (request.raw || (!forest.averaged && forest.link_scale == 1)) continue;
      for (double& score : column) score = link_input(forest, score, request.rounds);
    }
    if (request.raw) return;
    apply_link_to_rows(forest.link, isa, scores.values, BlockScores::stride, forest.outputs(), rows,
                       scores.values, BlockScores::stride);
  }

  template <class Real>
  void predict_singly(const DenseTable<Real>& table, Request request, Isa isa,
                      const BlockScores& scores) const {
    std::vector<double> out(forest_->outputs());
    for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
      predict_row(StridedRow<Real>{table.address(row, 0), table.column_stride}, request, isa, out);
      for (std::size_t k = 0; k < out.size(); ++k) scores(row, k) = out[k];
    }
  }

  const Forest* forest_;
  Axes axes_;
  RankColumns columns_;
  SweepEngine sweeps_;
  RowPredictor rows_;
};

}  // namespace spinney::detail
