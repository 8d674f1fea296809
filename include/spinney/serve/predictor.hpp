#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "spinney/base/callback.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/serve/offsets.hpp"
#include "spinney/serve/row_predictor.hpp"

namespace spinney::detail {

/// Which of a model's predictions are wanted.
struct Request {
  std::size_t rounds;
  bool raw;
  /// Null if there are none. They fit so many `rows`.
  const Offsets* offsets = nullptr;
  std::size_t rows = 0;
};

/// Whether input of so many columns is a whole table, of which the model's features are only some.
inline bool is_wide(const Schema& schema, std::size_t columns) {
  return columns != schema.features.size() && columns == schema.columns();
}

/// A forest, its engines, and the steps from one row to its predictions.
class Predictor {
 public:
  /// The base of what `engines_for_batches` keeps.
  struct Part {
    virtual ~Part() = default;
  };

  [[gnu::cold]] explicit Predictor(const std::shared_ptr<const Forest>& forest)
      : forest_(forest),
        needs_offsets_(detail::needs_offsets(*forest)),
        banded_(*forest),
        rows_(banded_) {}
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  [[gnu::cold]] ~Predictor() { delete batches_.load(); }

  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] bool needs_offsets() const { return needs_offsets_; }

  /// They are built for the first batch, so that a program that serves only rows neither holds nor
  /// compiles them. Threads that race each build their own, and one is kept. A lock would stay
  /// taken in a child that was forked meanwhile.
  template <class Engines>
  [[nodiscard]] const Engines& engines_for_batches() const {
    const Part* kept = batches_.load(std::memory_order_acquire);
    if (kept == nullptr) {
      auto built = std::make_unique<const Engines>(banded_);
      if (batches_.compare_exchange_strong(kept, built.get())) return *built.release();
    }
    return static_cast<const Engines&>(*kept);
  }

  /// Sets `out` to a row's raw scores. The row is a pointer to its values, or a `FilledRow`.
  template <class Values>
  void sum_row(const Values& row, std::size_t rounds, Isa isa, std::span<double> out) const {
    if (rounds == 0) return start_scores(out);
    const std::size_t trees = forest_->arrangement().trees_before(rounds);
    if (forest_->derived.empty()) return rows_.sum(row, trees, isa, out);
    sum_with_derived(row, trees, isa, out);
  }

  /// The same for a row of the whole table, whose column j is `column(j)`. The engines index by
  /// feature, so it takes the plain walk.
  [[gnu::noinline]] void sum_wide_row(Callback<double(std::size_t)> column, std::size_t rounds,
                                      std::span<double> out) const {
    if (rounds == 0) return start_scores(out);
    std::fill_n(out.data(), out.size(), 0.0);
    const Rounds arrangement = forest_->arrangement();
    for (std::size_t t = 0, end = arrangement.trees_before(rounds); t < end; ++t) {
      std::size_t k = arrangement.outputs_of(t).begin;
      for (const double value : forest_->trees[t].values_at(~wide_leaf(column, t)))
        out[k++] += value;
    }
  }

  /// The leaf that such a row reaches in tree t.
  [[nodiscard]] std::int32_t wide_leaf(Callback<double(std::size_t)> column, std::size_t t) const {
    struct ByFeature {
      Callback<double(std::size_t)> column;
      const std::int32_t* indices;
      double operator[](std::size_t feature) const { return column(to_size(indices[feature])); }
    };
    return forest_->trees[t].leaf_of(ByFeature{column, forest_->schema.sparse_indices.data()});
  }

  /// Turns the raw scores of the request's row number `row` into what is asked for.
  void finish_row(const Request& request, std::size_t row, std::span<double> scores) const {
    for (std::size_t k = 0; request.offsets != nullptr && k < scores.size(); ++k)
      scores[k] += request.offsets->at(row, k, request.rows);
    if (!request.raw) finish_scores(*forest_, request.rounds, scores);
  }

 private:
  void start_scores(std::span<double> out) const {
    std::copy_n(forest_->start_scores.data(), out.size(), out.data());
  }

  /// It is not inlined, so that other models do not pay for its stack.
  template <class Values>
  [[gnu::noinline]] void sum_with_derived(const Values& row, std::size_t trees, Isa isa,
                                          std::span<double> out) const {
    std::array<double, max_columns_with_derived> all;
    const std::size_t inputs = forest_->schema.features.size();
    for (std::size_t j = 0; j < inputs; ++j) all[j] = row[j];
    derive_row(forest_->derived, inputs, all.data());
    rows_.sum<const double*>(all.data(), trees, isa, out);
  }

  std::shared_ptr<const Forest> forest_;
  bool needs_offsets_;
  BandedForest banded_;
  RowPredictor rows_;
  mutable std::atomic<const Part*> batches_ = nullptr;
};

}  // namespace spinney::detail
