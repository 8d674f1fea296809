#pragma once

// Chooses a table's derived columns, and gives their values with no leak of labels.
//
// A model that trains on the parts S sees, for a row of part p, a fit to the parts of S but p. So
// no row's label reaches its own values, and no label from outside S reaches any.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/derive/derived_options.hpp"
#include "spinney/fit/derive/label_columns.hpp"
#include "spinney/fit/derive/parts.hpp"

namespace spinney::detail {

/// `who` names the caller in a refusal.
inline void check_can_derive(const AnyLoss& loss, const DatasetOptions& options,
                             const Execution& execution, std::string_view who) {
  constexpr auto code = ErrorCode::invalid_option;
  if (execution.cluster) fail(code, who, " runs on one machine, and takes no cluster");
  if (options.start_from) fail(code, who, " cannot continue the model in option start_from");
  const LossKind kind = loss_kind(loss.name().substr(0, loss.name().find(' ')));
  if (kind != LossKind::other && !loss.is_for_groups() && !is_survival(kind) && loss.targets() == 1)
    return;
  fail(code, who, " serves the built-in losses for one number, count or class a row, and not ",
       loss.name(), loss.targets() > 1 ? concat(" on ", loss.targets(), " labels") : "");
}

class Deriver {
 public:
  /// It holds the table as doubles, so these limit it.
  static constexpr std::size_t most_features = 1024;
  static constexpr std::size_t most_cells = std::size_t{1} << 28;

  /// Empty if columns can be derived.
  static std::string why_not_for(const Dataset& data) {
    const std::size_t features = data.bins().size();
    if (!data.schema().sparse_indices.empty()) return "option sparse_indices is set";
    if (features > most_features) return concat("there are over ", most_features, " features");
    if (features * data.rows() > most_cells) return concat("there are over ", most_cells, " cells");
    return "";
  }

  /// The objective's data was made from `X`. There will be a model for each of `trainings`.
  /// `objective` and `parts` must outlive this.
  Deriver(const MatrixView& X, const Objective& objective, const DerivedOptions& options,
          const Parts& parts, std::span<const PartSet> trainings, Workers& workers)
      : objective_(objective), parts_(parts), table_(X, contents_of(objective.data())) {
    const auto can_nest = [](PartSet set) { return std::popcount(set) >= 2; };
    choose(options, std::ranges::all_of(trainings, can_nest), workers);
    if (fits_linear_model_ || !summarised_.empty()) fit_for(trainings, workers);
  }

  [[nodiscard]] std::size_t columns() const { return table_.columns() + final_.columns.size(); }
  [[nodiscard]] Role role(std::size_t j) const {
    return j < table_.columns() ? table_.role(j) : final_.roles[j - table_.columns()];
  }
  [[nodiscard]] bool sees_labels() const { return !final_.columns.empty(); }

  /// For the model: fitted to all the rows.
  [[nodiscard]] std::vector<DerivedColumn> derived() const {
    std::vector<DerivedColumn> all = table_.derived();
    all.insert(all.end(), final_.columns.begin(), final_.columns.end());
    return all;
  }
  [[nodiscard]] const LabelColumns& final_fit() const { return final_; }
  [[nodiscard]] std::size_t first_label_column() const { return table_.columns(); }

  /// Writes a column as one of the trainings sees it. The rows are numbered as in `X`.
  void write(std::size_t training, std::size_t j, double* out) const {
    const std::span<const double> values =
        j < table_.columns() ? table_.column(j) : seen_[training][j - table_.columns()];
    const KeptRows& kept = contents_of(objective_.data()).row_data.kept;
    for (std::size_t row = 0; row < values.size(); ++row) out[kept.input_row(row)] = values[row];
  }

  /// Those columns side by side. A hidden one is all missing, so that no tree can split on it.
  [[nodiscard]] std::vector<double> matrix(std::size_t training,
                                           std::span<const std::uint32_t> chosen) const {
    const std::size_t rows = contents_of(objective_.data()).row_data.kept.input_size();
    std::vector<double> values(rows * chosen.size(), math::nan);
    for (std::size_t c = 0; c < chosen.size(); ++c) {
      if (role(chosen[c]) != Role::hidden) write(training, chosen[c], &values[c * rows]);
    }
    return values;
  }

 private:
  /// The work of the axes grows with the cube of their number.
  static constexpr std::size_t most_numbers = 256;
  /// Of each of the two kinds. With the rest they stay within `max_columns_with_derived`.
  static constexpr std::size_t most_label_columns = 800;
  static constexpr std::size_t most_linear_outputs = 12;

  void choose(const DerivedOptions& options, bool may_see_labels, Workers& workers) {
    const std::vector<Feature>& features = objective_.data().schema().features;
    std::vector<bool> is_left(features.size());
    for (const int j : options.left_alone)
      is_left[checked_column(j, features.size(), "left_alone")] = true;
    std::vector<std::uint32_t> numeric;
    std::vector<std::uint32_t> categorical;
    for (std::uint32_t j = 0; j < features.size(); ++j) {
      if (!is_left[j]) (features[j].categorical ? categorical : numeric).push_back(j);
    }
    find_levels(categorical, workers);

    const std::size_t outputs = working_outputs(objective_.loss());
    if (options.statistics && may_see_labels) choose_statistics(outputs);
    if (numeric.size() > most_numbers) return;
    const bool wants_linear_model = options.linear_model && may_see_labels &&
                                    outputs <= most_linear_outputs &&
                                    (features_.size() + 1) * outputs <= most_label_columns;
    if (!wants_linear_model && !options.projections) return;
    standard_.emplace(table_, numeric);
    if (options.projections) standard_->add_projections(table_);
    fits_linear_model_ = wants_linear_model && standard_->size() + features_.size() > 0;
  }

  void find_levels(std::span<const std::uint32_t> categorical, Workers& workers) {
    std::vector<std::optional<Levels>> found(categorical.size());
    workers.run(found.size(), [&](std::size_t f, std::size_t) {
      found[f].emplace(table_, std::vector{categorical[f]});
    });
    for (std::optional<Levels>& levels : found) {
      if (levels && levels->size() > 1) features_.push_back(std::move(*levels));
    }
    std::ranges::stable_sort(features_, {}, &Levels::size);
  }

  void choose_statistics(std::size_t outputs) {
    const std::size_t room = std::min(most_label_columns, most_cells / 4 / table_.rows());
    const auto has_room = [&] { return (summarised_.size() + 1) * outputs <= room; };
    for (std::size_t f = features_.size(); f-- > 0 && features_[f].are_many() && has_room();) {
      summarised_.push_back(features_[f]);
      table_.add(features_[f].counts(), Role::statistic);
      table_.mark_replaced(features_[f].sources[0]);
    }
    if (outputs > most_linear_outputs) return;
    for (Levels& cross : choose_crosses(table_, features_)) {
      if (has_room()) summarised_.push_back(std::move(cross));
    }
  }

  [[nodiscard]] LabelColumns fit(PartSet set, const SquareMatrix& rotated, Isa isa) const {
    const Targets targets = objective_.targets();
    std::vector<double> weights(targets.rows());
    for (std::size_t row = 0; row < weights.size(); ++row)
      weights[row] = parts_.holds(set, row) ? targets.weight(row) : 0;
    WorkingRows rows(objective_, std::move(weights), isa);
    LabelColumns fitted;
    for (const Levels& levels : summarised_) add_statistics(rows, levels, fitted);
    if (fits_linear_model_ && standard_)
      add_linear_scores(rows, *standard_, rotated, features_, table_.columns(), fitted);
    return fitted;
  }

  /// Trainings share fits: five folds need 16, not 26.
  void fit_for(std::span<const PartSet> trainings, Workers& workers) {
    const SquareMatrix rotated =
        fits_linear_model_ && standard_ ? standard_->rotated(table_) : SquareMatrix{};
    std::set<PartSet> distinct;
    for (const PartSet training : trainings) {
      for (std::size_t p = 0; p < parts_.count; ++p) distinct.insert(training & ~(PartSet{1} << p));
    }
    const std::vector<PartSet> sets(distinct.begin(), distinct.end());
    final_ = fit(parts_.all(), rotated, workers.isa());
    seen_.assign(trainings.size(), final_.values);
    workers.run(sets.size(), [&](std::size_t s, std::size_t) {
      const LabelColumns fitted = fit(sets[s], rotated, workers.isa());
      for (std::size_t t = 0; t < trainings.size(); ++t) {
        for (std::size_t row = 0; row < table_.rows(); ++row) {
          if ((trainings[t] & ~parts_.part_with(row)) != sets[s]) continue;
          for (std::size_t c = 0; c < fitted.values.size(); ++c) {
            if (!fitted.values[c].empty()) seen_[t][c][row] = fitted.values[c][row];
          }
        }
      }
    });
  }

  const Objective& objective_;
  const Parts& parts_;
  WideTable table_;
  /// The categorical ones, by rising size.
  std::vector<Levels> features_;
  /// Those that get statistics.
  std::vector<Levels> summarised_;
  std::optional<StandardColumns> standard_;
  bool fits_linear_model_ = false;
  LabelColumns final_;
  /// By training, label column and row.
  std::vector<std::vector<std::vector<double>>> seen_;
};

}  // namespace spinney::detail
