#pragma once

// The dataset and the options with which one member trains on one fold.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/fit/auto/fold_plan.hpp"
#include "spinney/fit/derive/deriver.hpp"

namespace spinney::detail {

class MemberData {
 public:
  /// The objective's data was made from `X`, `y` and `given`. The references must outlive this.
  MemberData(const MatrixView& X, Numbers y, const DatasetOptions& given,
             const Objective& objective, const AutoOptions& options, const FoldPlan& folds,
             Workers& workers)
      : y_(std::move(y)), given_(given), objective_(objective), options_(options), rows_(X.rows()) {
    const Constraints& constraints = options.constraints;
    if (!options.derived_columns || !constraints.interactions.empty() ||
        !Deriver::why_not_for(raw()).empty())
      return;
    DerivedOptions derived{.left_alone = constraints.increasing};
    std::ranges::copy(constraints.decreasing, std::back_inserter(derived.left_alone));
    deriver_.emplace(X, objective, derived, folds.parts, folds.trainings, workers);
    for (std::uint32_t j = 0; j < deriver_->columns() && !needs_stand_in(objective.loss()); ++j) {
      if (deriver_->role(j) == Role::linear_score) linear_scores_.push_back(j);
    }
  }

  [[nodiscard]] const Dataset& raw() const { return objective_.data(); }
  [[nodiscard]] const std::optional<Deriver>& deriver() const { return deriver_; }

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

  /// Of all the rows, as that training sees them.
  [[nodiscard]] Dataset dataset(const Recipe& recipe, std::size_t training,
                                const Execution& execution) const {
    if (!deriver_) return raw();
    const std::vector<std::uint32_t> columns = columns_of(recipe);
    DatasetOptions options{.weights = given_.weights,
                           .offsets = offsets(recipe, training),
                           .max_bins = recipe.bins,
                           .min_rows_per_bin = 1};
    const std::vector<Feature>& inputs = raw().schema().features;
    for (int c = 0; const std::uint32_t j : columns) {
      if (j < inputs.size() && inputs[j].categorical) options.categorical.push_back(c);
      ++c;
    }
    const std::vector<double> X = deriver_->matrix(training, columns);
    return dataset_of(MatrixView::of_columns(X.data(), rows_, columns.size(), rows_), y_, options,
                      execution);
  }

  [[nodiscard]] TrainOptions options(const Recipe& recipe, std::uint64_t run) const {
    TrainOptions own = recipe.options;
    own.sampling.seed = scramble(options_.seed) + run;
    own.constraints = options_.constraints;
    const std::vector<std::uint32_t> columns = columns_of(recipe);
    for (std::vector<int>* trend : {&own.constraints.increasing, &own.constraints.decreasing}) {
      for (int& j : *trend)
        j = static_cast<int>(count_below(std::span(columns), static_cast<std::uint32_t>(j)));
      own.tree.vector_leaves &= trend->empty();
    }
    return own;
  }

 private:
  [[nodiscard]] Numbers offsets(const Recipe& recipe, std::size_t training) const {
    const std::span<const std::uint32_t> starts = starts_of(recipe);
    if (!deriver_ || starts.empty()) return given_.offsets;
    std::vector<double> sums(rows_ * starts.size());
    for (std::size_t k = 0; k < starts.size(); ++k)
      deriver_->write(training, starts[k], &sums[k * rows_]);
    const std::span<const double> own = given_.offsets.span();
    for (std::size_t i = 0; i < sums.size() && !own.empty(); ++i) sums[i] += own[i % own.size()];
    return Eigen::MatrixXd::Map(sums.data(), static_cast<Eigen::Index>(rows_), std::ssize(starts));
  }

  Numbers y_;
  const DatasetOptions& given_;
  const Objective& objective_;
  const AutoOptions& options_;
  std::size_t rows_;
  std::optional<Deriver> deriver_;
  std::vector<std::uint32_t> linear_scores_;
};

}  // namespace spinney::detail
