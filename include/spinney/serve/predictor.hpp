#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/callback.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/serve/offsets.hpp"
#include "spinney/serve/row_predictor.hpp"
#include "spinney/serve/sweep_engine.hpp"
#include "spinney/serve/wide_rows.hpp"

namespace spinney::detail {

/// Which of a model's predictions are wanted.
struct Request {
  std::size_t rounds;
  bool raw;
  /// Null if there are none. They fit so many `rows`.
  const Offsets* offsets = nullptr;
  std::size_t rows = 0;
};

/// The predictions for some consecutive rows.
struct BlockScores {
  /// Off a power of two, so that one row's outputs do not share a cache set.
  static constexpr std::size_t stride = rows_in_block + row_padding;

  Range rows;
  double* values;

  double& operator()(std::size_t row, std::size_t output) const {
    return values[output * stride + row - rows.begin];
  }
};

/// A forest's engines, and the steps from rows to predictions around them.
class Predictor {
 public:
  explicit Predictor(const std::shared_ptr<const Forest>& forest)
      : Predictor(forest, BandedForest(*forest)) {}
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  [[nodiscard]] const std::shared_ptr<const Forest>& forest() const { return forest_; }
  [[nodiscard]] bool needs_offsets() const { return needs_offsets_; }

  template <class Values>
  void predict_row(const Values& row, Request request, Isa isa, std::span<double> out,
                   std::size_t index = 0) const {
    if (request.rounds == 0) {
      std::copy(forest_->start_scores.begin(), forest_->start_scores.end(), out.begin());
    } else if (const std::size_t trees = forest_->arrangement().trees_before(request.rounds);
               forest_->derived.empty()) {
      rows_.sum(row, trees, isa, out);
    } else {
      sum_with_derived(row, trees, isa, out);
    }
    finish_row(request, index, out);
  }

  template <class Values>
  void predict_row(const WideRow<Values>& row, Request request, Isa, std::span<double> out,
                   std::size_t index = 0) const {
    sum_wide_row(*forest_, row, request.rounds, out);
    finish_row(request, index, out);
  }

  using Use = Callback<void(const BlockScores&)>;

  /// Calls `keep(scores)` for each block of rows, in parallel.
  void predict(const MatrixView& X, Request request, Workers& workers, Use keep) const {
    const auto singly = [&](const BlockScores& scores) {
      predict_singly(X, request, workers.isa(), scores);
    };
    predict_blocks(X, request, workers, keep, singly);
  }

  /// The same. Without `singly`, which is quicker for a few rows, a program that only trains does
  /// not compile the row engines.
  void predict_blocks(const MatrixView& X, Request request, Workers& workers, Use keep,
                      Use singly = {}) const {
    std::vector<Scratch> scratch(std::min(workers.count(), ceil_div(X.rows(), rows_in_block)));
    std::optional<WideRows> wide;
    if (is_wide(forest_->schema, X.columns())) wide.emplace(*forest_, X);
    // Without a byte shuffle, a sweep tests sets slowly.
    const bool slow_sweeps = !has_byte_shuffle(workers.isa()) && sweeps_.uses_sets();
    workers.run_blocks(X.rows(), rows_in_block, [&](Range rows, std::size_t worker) {
      Buffer<double>& values = scratch[worker].scores;
      if (values.size() == 0) values = Buffer<double>(forest_->outputs() * BlockScores::stride);
      const BlockScores scores{rows, values.data()};
      if (wide) {
        predict_wide(*wide, request, scores);
      } else if (singly && X.sparse() == nullptr && (rows.size() < 16 || slow_sweeps)) {
        singly(scores);
      } else {
        predict_block(bands_of(X, rows, workers.isa(), scratch[worker]), request, workers.isa(),
                      scores);
      }
      keep(scores);
    });
  }

  /// Writes the leaves of the first `trees` to `out`: X.rows() for each tree in turn.
  void find_leaves(const MatrixView& X, std::size_t trees, Workers& workers, int* out) const {
    if (is_wide(forest_->schema, X.columns())) return find_wide_leaves(*forest_, X, trees, out);
    std::vector<Scratch> scratch(std::min(workers.count(), ceil_div(X.rows(), rows_in_block)));
    workers.run_blocks(X.rows(), rows_in_block, [&](Range rows, std::size_t worker) {
      const std::uint8_t* block = bands_of(X, rows, workers.isa(), scratch[worker]);
      for (std::size_t t = 0; t < trees; ++t) {
        const std::span leaves(out + t * X.rows() + rows.begin, rows.size());
        sweeps_.find_leaves(t, block, rows.size(), workers.isa(), leaves.data());
        const std::vector<std::int32_t>& ids = forest_->trees[t].leaf_ids;
        if (ids.empty()) continue;
        for (int& leaf : leaves) leaf = ids[to_size(leaf)];
      }
    });
  }

 private:
  struct Swept {
    std::size_t stretch;
    std::size_t output;
    std::size_t tree;

    bool operator<(const Swept& other) const {
      return std::tie(stretch, output, tree) < std::tie(other.stretch, other.output, other.tree);
    }
  };

  struct Scratch {
    Buffer<std::uint8_t> block;
    Buffer<double> scores;
    Buffer<double> columns;
  };

  /// Not inlined, so that other models do not pay for its stack.
  template <class Values>
  [[gnu::noinline]] void sum_with_derived(const Values& row, std::size_t trees, Isa isa,
                                          std::span<double> out) const {
    std::array<double, max_columns_with_derived> all;
    const std::size_t inputs = forest_->schema.features.size();
    for (std::size_t j = 0; j < inputs; ++j) all[j] = row[j];
    derive_row(forest_->derived, inputs, all.data());
    rows_.sum(StridedRow<double>{all.data(), 1}, trees, isa, out);
  }

  void finish_row(Request request, std::size_t row, std::span<double> scores) const {
    for (std::size_t k = 0; request.offsets != nullptr && k < scores.size(); ++k)
      scores[k] += request.offsets->at(row, k, request.rows);
    if (!request.raw) finish_scores(*forest_, request.rounds, scores);
  }

  void predict_wide(const WideRows& rows, Request request, const BlockScores& scores) const {
    std::vector<double> own(forest_->outputs());
    for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
      predict_row(rows[row], request, Isa::portable, own, row);
      for (std::size_t k = 0; k < own.size(); ++k) scores(row, k) = own[k];
    }
  }

  Predictor(std::shared_ptr<const Forest> forest, const BandedForest& banded)
      : forest_(std::move(forest)),
        needs_offsets_(has_offsets(*forest_)),
        axes_(banded.axes),
        columns_(axes_, forest_->absent_value()),
        sweeps_(banded, columns_),
        rows_(banded, axes_),
        sweep_order_(order_by_output(*forest_)) {}

  /// Trees of one output are swept together, while its scores are in the first-level cache. No tree
  /// passes one with vector leaves, so each output is still summed in the forest's order.
  static std::vector<Swept> order_by_output(const Forest& forest) {
    std::vector<Swept> order;
    std::size_t stretch = 0;
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const std::size_t is_wide = forest.trees[t].values.empty() ? 0 : 1;
      order.push_back({stretch + is_wide, forest.output_of(t), t});
      stretch += 2 * is_wide;
    }
    std::ranges::sort(order, std::less<>{});
    return order;
  }

  const std::uint8_t* bands_of(const MatrixView& X, Range rows, Isa isa, Scratch& scratch) const {
    if (scratch.block.data() == nullptr) {
      scratch.block = Buffer<std::uint8_t>(columns_.count() * rows_in_block);
      std::memset(scratch.block.data(), 0, scratch.block.size());  // sweeps read past the last row
    }
    if (forest_->derived.empty()) {
      columns_.fill(X, rows, isa, scratch.block.data());
      return scratch.block.data();
    }
    constexpr std::size_t stride = BlockScores::stride;
    if (scratch.columns.size() == 0) scratch.columns = Buffer<double>(forest_->columns() * stride);
    X.read(rows_in(rows), {0, X.columns()}, forest_->absent_value(), scratch.columns.data(),
           stride);
    derive_columns(forest_->derived, X.columns(), scratch.columns.data(), stride, rows.size());
    columns_.fill(
        MatrixView::of_columns(scratch.columns.data(), rows.size(), forest_->columns(), stride),
        {0, rows.size()}, isa, scratch.block.data());
    return scratch.block.data();
  }

  void predict_block(const std::uint8_t* block, Request request, Isa isa,
                     const BlockScores& scores) const {
    const Forest& forest = *forest_;
    const std::size_t rows = scores.rows.size();
    const auto column = [&](std::size_t k) {
      return std::span(&scores(scores.rows.begin, k), round_up(rows, row_padding));
    };
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      std::ranges::fill(column(k), request.rounds == 0 ? forest.start_scores[k] : 0);
    }
    const std::size_t trees = forest.arrangement().trees_before(request.rounds);
    for (const Swept& next : sweep_order_) {
      if (next.tree >= trees) continue;
      sweeps_.add_values(next.tree, block, rows, isa, column(next.output).data(),
                         BlockScores::stride);
    }
    for (std::size_t k = 0; request.offsets != nullptr && k < forest.outputs(); ++k) {
      for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row)
        scores(row, k) += request.offsets->at(row, k, request.rows);
    }
    if (request.raw) return;
    finish_rows(forest, request.rounds, isa, scores.values, BlockScores::stride, rows);
  }

  /// Floats are widened, so that the engines are compiled for one type.
  void predict_singly(const MatrixView& X, Request request, Isa isa,
                      const BlockScores& scores) const {
    std::vector<double> room(X.columns() + forest_->outputs());
    const std::span<double> out = std::span(room).subspan(X.columns());
    for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
      X.with_dense([&](const auto& table) {
        for (std::size_t j = 0; j < X.columns(); ++j) room[j] = table(row, j);
      });
      predict_row(StridedRow<double>{room.data(), 1}, request, isa, out, row);
      for (std::size_t k = 0; k < out.size(); ++k) scores(row, k) = out[k];
    }
  }

  std::shared_ptr<const Forest> forest_;
  bool needs_offsets_;
  Axes axes_;
  BandColumns columns_;
  SweepEngine sweeps_;
  RowPredictor rows_;
  std::vector<Swept> sweep_order_;
};

}  // namespace spinney::detail
