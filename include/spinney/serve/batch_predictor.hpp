#pragma once

// The classes for batches are templates on `OnUse`, which is always void. A compiler instantiates
// all that an inline function uses even if nothing calls it, but a template only once it is used.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/callback.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/serve/lookup_tables.hpp"
#include "spinney/serve/predictor.hpp"
#include "spinney/serve/sweep_engine.hpp"
#include "spinney/serve/wide_rows.hpp"

namespace spinney::detail {

/// The predictions for some consecutive rows.
struct BlockScores {
  /// It is off a power of two, so that one row's outputs do not share a cache set.
  static constexpr std::size_t stride = rows_in_block + row_padding;

  Range rows;
  double* values;

  double& operator()(std::size_t row, std::size_t output) const {
    return values[output * stride + row - rows.begin];
  }
};

/// What a `Predictor` builds for its first batch.
template <class OnUse>
struct BatchEngines : Predictor::Part {
  explicit BatchEngines(const BandedForest& banded)
      : columns(banded), lookups(banded.forest(), columns), sweeps(banded, columns) {}

  BandColumns<OnUse> columns;
  LookupTables<OnUse> lookups;
  SweepEngine<OnUse> sweeps;
};

/// The steps from a matrix to its predictions, a block of rows at a time.
template <class OnUse>
class BatchPredictor {
 public:
  /// All three must outlive this.
  BatchPredictor(const Predictor& predictor, const MatrixView& X, Workers& workers)
      : predictor_(predictor),
        forest_(predictor.forest()),
        X_(X),
        workers_(workers),
        scratch_(std::min(workers.count(), ceil_div(X.rows(), rows_in_block))) {
    if (is_wide(forest_.schema, X.columns())) wide_.emplace(forest_, X);
  }

  /// Calls `keep(scores)` for each block of rows, in parallel.
  void predict(const Request& request, Callback<void(const BlockScores&)> keep) {
    // A few rows are quicker one by one. So are any where sets must be tested with no byte shuffle.
    const auto goes_singly = [&](Range rows) {
      if (wide_ || X_.sparse() != nullptr) return wide_.has_value();
      return rows.size() < 16 ||
             (!has_byte_shuffle(workers_.isa()) && engines().sweeps.uses_sets());
    };
    if (!goes_singly({0, X_.rows()})) (void)engines();  // or each worker would build them
    workers_.run_blocks(X_.rows(), rows_in_block, [&](Range rows, std::size_t worker) {
      Scratch& scratch = scratch_[worker];
      if (scratch.scores.size() == 0)
        scratch.scores = Buffer<double>(forest_.outputs() * BlockScores::stride);
      const BlockScores scores{rows, scratch.scores.data()};
      goes_singly(rows) ? predict_singly(request, scores)
                        : predict_block(bands_of(rows, scratch), request, scores);
      keep(scores);
    });
  }

  /// Writes the leaves of the first `trees` to `out`: X.rows() for each tree in turn.
  void find_leaves(std::size_t trees, int* out) {
    const SweepEngine<OnUse>& sweeps = engines().sweeps;
    workers_.run_blocks(X_.rows(), rows_in_block, [&](Range rows, std::size_t worker) {
      const std::uint8_t* block = wide_ ? nullptr : bands_of(rows, scratch_[worker]);
      for (std::size_t t = 0; t < trees; ++t) {
        int* const leaves = out + t * X_.rows();
        if (!wide_) sweeps.find_leaves(t, block, rows.size(), workers_.isa(), leaves + rows.begin);
        const std::vector<std::int32_t>& ids = forest_.trees[t].leaf_ids;
        for (std::size_t row = rows.begin; row < rows.end && (wide_ || !ids.empty()); ++row) {
          const auto column = [&](std::size_t j) { return (*wide_)(row, j); };
          if (wide_) leaves[row] = predictor_.wide_leaf(column, t);
          if (!ids.empty()) leaves[row] = ids[to_size(leaves[row])];
        }
      }
    });
  }

 private:
  struct Scratch {
    Buffer<std::uint8_t> block;
    Buffer<double> scores;
    Buffer<double> columns;
  };

  [[nodiscard]] const BatchEngines<OnUse>& engines() const {
    return predictor_.engines_for_batches<BatchEngines<OnUse>>();
  }

  const std::uint8_t* bands_of(Range rows, Scratch& scratch) const {
    const BatchEngines<OnUse>& own = engines();
    const Isa isa = workers_.isa();
    if (scratch.block.data() == nullptr) {
      scratch.block = Buffer<std::uint8_t>(own.columns.count() * rows_in_block);
      std::memset(scratch.block.data(), 0, scratch.block.size());  // sweeps read past the last row
    }
    if (forest_.derived.empty()) {
      own.columns.fill(X_, rows, isa, scratch.block.data());
      return scratch.block.data();
    }
    constexpr std::size_t stride = BlockScores::stride;
    if (scratch.columns.size() == 0) scratch.columns = Buffer<double>(forest_.columns() * stride);
    double* const table = scratch.columns.data();
    X_.read(rows_in(rows), {0, X_.columns()}, forest_.absent_value(), table, stride);
    own.lookups.derive_block(table, stride, rows.size(), isa, scratch.block.data());
    own.columns.fill(MatrixView::of_columns(table, rows.size(), forest_.columns(), stride),
                     {0, rows.size()}, isa, scratch.block.data());
    return scratch.block.data();
  }

  void predict_block(const std::uint8_t* block, const Request& request,
                     const BlockScores& scores) const {
    const std::size_t rows = scores.rows.size();
    for (std::size_t k = 0; k < forest_.outputs(); ++k) {
      std::fill_n(&scores(scores.rows.begin, k), round_up(rows, row_padding),
                  request.rounds == 0 ? forest_.start_scores[k] : 0);
    }
    engines().sweeps.add_values(forest_.arrangement().trees_before(request.rounds), block, rows,
                                workers_.isa(), scores.values, BlockScores::stride);
    for (std::size_t k = 0; request.offsets != nullptr && k < forest_.outputs(); ++k) {
      for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row)
        scores(row, k) += request.offsets->at(row, k, request.rows);
    }
    if (request.raw) return;
    finish_rows(forest_, request.rounds, workers_.isa(), scores.values, BlockScores::stride, rows);
  }

  /// Floats are widened, so that the engines are compiled for one type.
  void predict_singly(const Request& request, const BlockScores& scores) const {
    const std::size_t inputs = forest_.schema.features.size();
    std::vector<double> room(inputs + forest_.outputs());
    const std::span<double> out(room.data() + inputs, forest_.outputs());
    for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
      if (wide_) {
        predictor_.sum_wide_row([&](std::size_t j) { return (*wide_)(row, j); }, request.rounds,
                                out);
      } else {
        X_.with_dense([&](const auto& table) {
          for (std::size_t j = 0; j < inputs; ++j) room[j] = table(row, j);
        });
        predictor_.sum_row<const double*>(room.data(), request.rounds, workers_.isa(), out);
      }
      predictor_.finish_row(request, row, out);
      for (std::size_t k = 0; k < out.size(); ++k) scores(row, k) = out[k];
    }
  }

  const Predictor& predictor_;
  const Forest& forest_;
  const MatrixView& X_;
  Workers& workers_;
  std::vector<Scratch> scratch_;
  std::optional<WideRows<OnUse>> wide_;
};

}  // namespace spinney::detail
