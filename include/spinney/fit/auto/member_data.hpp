#pragma once

// The dataset and the options with which one member trains on one fold.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/fit/auto/fold_plan.hpp"
#include "spinney/fit/derive/search/column_search.hpp"
#include "spinney/fit/refit_leaves.hpp"

namespace spinney::detail {

class MemberData {
 public:
  /// `raw` was made from `X`, `y` and `given`. The references must outlive this.
  MemberData(const MatrixView& X, const Numbers& y, const DatasetOptions& given, const Dataset& raw,
             const AnyLoss& loss, const AutoOptions& options)
      : X_(X),
        y_(y),
        given_(given),
        loss_(loss),
        options_(options),
        objective_(loss, raw, {}),
        derives_(options.derived_columns && options.constraints.interactions.empty() &&
                 Deriver::why_not_for(raw).empty()) {}

  [[nodiscard]] const AnyLoss& loss() const { return loss_; }
  /// Whether a member may search for columns, which are held as doubles.
  [[nodiscard]] bool can_search() const {
    return derives_ &&
           raw().rows() * (X_.columns() + ColumnSearch::most_columns) <= Deriver::most_cells / 2;
  }
  [[nodiscard]] const std::optional<Deriver>& deriver() const { return deriver_; }

  /// The copies of each row, as far as the members can tell rows apart.
  [[nodiscard]] Units find_copies(const Execution& execution) const {
    return derives_ ? copies_by_value(raw(), X_, y_, given_, execution) : number_copies(raw());
  }

  /// `folds` must outlive this. It throws `Cancelled` if the options' `keep_going` says so.
  void derive_columns(const FoldPlan& folds, Workers& workers) {
    folds_ = &folds;
    if (!derives_) return;
    DerivedOptions derived{.left_alone = options_.constraints.increasing,
                           .keep_going = [this](double share) {
                             return !options_.keep_going || options_.keep_going(share);
                           }};
    std::ranges::copy(options_.constraints.decreasing, std::back_inserter(derived.left_alone));
    deriver_.emplace(X_, objective_, derived, folds.parts, folds.trainings, workers);
    for (std::uint32_t j = 0; j < deriver_->columns() && !is_robust(objective_.loss()); ++j) {
      if (deriver_->role(j) == Role::linear_score) linear_scores_.push_back(j);
    }
  }

  /// The column that each output of the member starts from; empty if it starts from a constant.
  [[nodiscard]] std::span<const std::uint32_t> starts_of(const Recipe& recipe) const {
    return recipe.view == View::from_linear ? linear_scores_ : std::span<const std::uint32_t>{};
  }

  /// The model's column for each of the member's.
  [[nodiscard]] std::vector<std::uint32_t> columns_of(const Recipe& recipe) const {
    if (!deriver_) return rows_in({0, raw().bins().size()});
    std::vector<std::uint32_t> columns = rows_in({0, deriver_->columns()});
    std::erase_if(columns, [&](std::uint32_t j) { return !recipe.sees(deriver_->role(j)); });
    return columns;
  }

  /// All the rows, as that training sees them. It fills `searched`, if the member searches.
  [[nodiscard]] Dataset dataset(const Recipe& recipe, std::size_t training,
                                SearchedColumns& searched, const Execution& execution) const {
    if (!deriver_) return raw();
    const std::vector<std::uint32_t> columns = columns_of(recipe);
    DatasetOptions options{.weights = given_.weights,
                           .offsets = offsets(recipe, training),
                           .max_bins = given_.max_bins.given_or(recipe.bins),
                           .min_rows_per_bin = given_.min_rows_per_bin.given_or(1)};
    const std::vector<Feature>& inputs = raw().schema().features;
    for (int c = 0; const std::uint32_t j : columns) {
      if (j < inputs.size() && inputs[j].categorical) options.categorical.push_back(c);
      ++c;
    }
    const std::size_t most_columns =
        deriver_->columns() + most_forests * ColumnSearch::most_columns;
    if (recipe.view == View::searched && deriver_->may_see_labels() &&
        most_columns <= max_columns_with_derived) {
      const Scout scout{loss_, execution, this->options(recipe, training).sampling.seed};
      searched = ColumnSearch(X_, *deriver_, folds_->trainings[training], scout).run();
    }
    const std::vector<double> wide = matrix(recipe, training, searched);
    if (folds_->final_step != FinalStep::refit_leaves) searched.values = std::vector<double>{};
    return dataset_of(view_of(wide), y_, options, execution);
  }

  [[nodiscard]] TrainOptions options(const Recipe& recipe, std::size_t training) const {
    TrainOptions own = recipe.options;
    own.sampling.seed += scramble(options_.seed) + training;
    own.constraints = options_.constraints;
    const std::vector<std::uint32_t> columns = columns_of(recipe);
    for (std::vector<int>* trend : {&own.constraints.increasing, &own.constraints.decreasing}) {
      for (int& j : *trend)
        j = static_cast<int>(count_below(std::span(columns), static_cast<std::uint32_t>(j)));
      own.tree.vector_leaves &= trend->empty();
    }
    return own;
  }

  /// Solves the leaves of the member's forest from the first fold again, on all the rows. If
  /// `keep_going` cancels that, it returns false.
  bool refit_leaves(const Recipe& recipe, const SearchedColumns& searched, Forest& forest,
                    const Execution& execution, Workers& workers,
                    Callback<bool()> keep_going) const {
    const std::vector<double> wide = matrix(recipe, 0, searched);
    const MatrixView X = deriver_ ? view_of(wide) : X_;
    const Numbers own_offsets = offsets(recipe, 0);
    const std::span<const double> terms = own_offsets.span();
    std::vector<double> scores;
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      for (std::size_t row = 0; row < raw().rows(); ++row) {
        const std::size_t at = k * X.rows() + raw().input_row(row);
        scores.push_back(forest.start_scores[k] + (terms.empty() ? 0 : terms[at % terms.size()]));
      }
    }
    const TrainOptions own = options(recipe, 0);
    const double l2 = origin_of(forest).l2.value_or(own.tree.l2);
    const LeafSettings settings{own.learning_rate, l2, math::product(1e-3, l2),
                                trends_of(own.constraints, forest.schema)};
    ReachedLeaves reached(forest, X, execution);
    Forest refitted = forest;
    LeafRefit refit(objective_, objective_.targets().weights, scores, settings, workers);
    if (!refit.run(refitted, reached, forest.start_scores, keep_going)) return false;
    forest = std::move(refitted);
    return true;
  }

 private:
  [[nodiscard]] const Dataset& raw() const { return objective_.data(); }

  /// It is empty if nothing is derived.
  [[nodiscard]] std::vector<double> matrix(const Recipe& recipe, std::size_t training,
                                           const SearchedColumns& searched) const {
    if (!deriver_) return {};
    std::vector<double> wide = deriver_->matrix(training, columns_of(recipe));
    wide.insert(wide.end(), searched.values.begin(), searched.values.end());
    return wide;
  }

  [[nodiscard]] MatrixView view_of(const std::vector<double>& columns) const {
    return MatrixView::of_columns(columns.data(), X_.rows(), columns.size() / X_.rows(), X_.rows());
  }

  [[nodiscard]] Numbers offsets(const Recipe& recipe, std::size_t training) const {
    const std::span<const std::uint32_t> starts = starts_of(recipe);
    if (!deriver_ || starts.empty()) return given_.offsets;
    const std::size_t rows = X_.rows();
    std::vector<double> sums(rows * starts.size());
    for (std::size_t k = 0; k < starts.size(); ++k)
      deriver_->write(training, starts[k], &sums[k * rows]);
    const std::span<const double> own = given_.offsets.span();
    for (std::size_t i = 0; i < sums.size() && !own.empty(); ++i) sums[i] += own[i % own.size()];
    return matrix_of(sums, rows);
  }

  const MatrixView& X_;
  const Numbers& y_;
  const DatasetOptions& given_;
  const AnyLoss& loss_;
  const AutoOptions& options_;
  Objective objective_;
  bool derives_;
  const FoldPlan* folds_ = nullptr;
  std::optional<Deriver> deriver_;
  std::vector<std::uint32_t> linear_scores_;
};

}  // namespace spinney::detail
