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

  /// Returns an empty text if columns can be derived.
  static std::string why_not_for(const Dataset& data) {
    const std::size_t features = data.bins().size();
    if (!data.schema().sparse_indices.empty()) return "option sparse_indices is set";
    if (features > most_features) return concat("there are over ", most_features, " features");
    if (features * data.rows() > most_cells) return concat("there are over ", most_cells, " cells");
    return "";
  }

  /// The objective's data was made from `X`. There will be a model for each of `trainings`.
  /// `objective` and `parts` must outlive this. It throws `Cancelled` if `keep_going` says so.
  Deriver(const MatrixView& X, const Objective& objective, const DerivedOptions& options,
          const Parts& parts, std::span<const PartSet> trainings, Workers& workers)
      : objective_(objective), parts_(parts), table_(X, contents_of(objective.data())) {
    PartSet occupied = 0;
    for (std::size_t row = 0; row < table_.rows(); ++row) occupied |= parts.part_with(row);
    const auto can_nest = [=](PartSet set) { return std::popcount(set & occupied) >= 2; };
    const auto keep_going = [&] { return !options.keep_going || options.keep_going(0); };
    InterruptibleLoops loops(workers, keep_going);
    may_see_labels_ = std::ranges::all_of(trainings, can_nest);
    fitted_in_.resize(trainings.size());
    choose(options, loops);
    if (fits_linear_model_ || !summarised_.empty()) fit_for(trainings, loops);
    for (const auto& [column, row] : unseen_) table_.set_missing(column, row);
  }

  [[nodiscard]] std::size_t columns() const { return table_.columns() + final_.columns.size(); }
  [[nodiscard]] Role role(std::size_t j) const {
    return j < table_.columns() ? table_.role(j) : final_.roles[j - table_.columns()];
  }
  [[nodiscard]] bool sees_labels() const { return !final_.columns.empty(); }

  /// Whether each training has parts enough to keep its rows' labels from their own columns.
  [[nodiscard]] bool may_see_labels() const { return may_see_labels_; }
  [[nodiscard]] const Objective& objective() const { return objective_; }
  [[nodiscard]] const Parts& parts() const { return parts_; }
  /// The inputs that are not left alone.
  [[nodiscard]] const std::vector<std::uint32_t>& usable_inputs() const { return usable_; }

  /// The model's columns, which are fitted to all the rows or to those of one training.
  [[nodiscard]] std::vector<DerivedColumn> derived(std::optional<std::size_t> training = {}) const {
    std::vector<DerivedColumn> all = table_.derived();
    const std::vector<DerivedColumn>& fitted = training ? fitted_in_[*training] : final_.columns;
    all.insert(all.end(), fitted.begin(), fitted.end());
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

  /// The chosen columns side by side. A hidden one is all missing, so that no tree can split on it.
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
  /// The limit on statistics, and on the linear model's columns. With the rest they stay within
  /// `max_columns_with_derived`.
  static constexpr std::size_t most_label_columns = 800;
  static constexpr std::size_t most_linear_outputs = 12;

  void choose(const DerivedOptions& options, InterruptibleLoops& loops) {
    const std::vector<Feature>& features = objective_.data().schema().features;
    std::vector<bool> is_left(features.size());
    for (const int j : options.left_alone)
      is_left[checked_column(j, features.size(), "left_alone")] = true;
    std::vector<std::uint32_t> numeric;
    std::vector<std::uint32_t> categorical;
    for (std::uint32_t j = 0; j < features.size(); ++j) {
      if (is_left[j]) continue;
      usable_.push_back(j);
      (features[j].categorical ? categorical : numeric).push_back(j);
    }
    find_levels(categorical, loops);

    const std::size_t outputs = working_outputs(objective_.loss());
    if (options.statistics && may_see_labels_) choose_statistics(outputs, loops);
    if (numeric.size() > most_numbers) return;
    const bool wants_linear_model = options.linear_model && may_see_labels_ &&
                                    outputs <= most_linear_outputs &&
                                    (features_.size() + 1) * outputs <= most_label_columns;
    if (!wants_linear_model && !options.projections) return;
    standard_.emplace(table_, numeric, loops);
    if (options.projections) standard_->add_projections(table_, loops);
    fits_linear_model_ = wants_linear_model && standard_->size() + features_.size() > 0;
  }

  void find_levels(std::span<const std::uint32_t> categorical, InterruptibleLoops& loops) {
    std::vector<std::optional<Levels>> found(categorical.size());
    loops.run(found.size(), Levels::operations * table_.rows(), [&](std::size_t f) {
      found[f].emplace(table_, parts_.copies, std::vector{categorical[f]});
    });
    for (std::optional<Levels>& levels : found) {
      if (!levels) continue;
      for (std::size_t row = 0; row < table_.rows(); ++row) {
        if (levels->of_row[row] == levels->size()) unseen_.emplace_back(levels->sources[0], row);
      }
      if (levels->size() > 1) features_.push_back(std::move(*levels));
    }
    std::ranges::stable_sort(features_, {}, &Levels::size);
  }

  void choose_statistics(std::size_t outputs, InterruptibleLoops& loops) {
    const std::size_t room = std::min(most_label_columns, most_cells / 4 / table_.rows());
    const auto has_room = [&] { return (summarised_.size() + 1) * outputs <= room; };
    for (std::size_t f = features_.size(); f-- > 0 && features_[f].are_many() && has_room();) {
      summarised_.push_back(features_[f]);
      table_.add(features_[f].lookup("count", features_[f].rows_of_level), Role::statistic);
      table_.mark_replaced(features_[f].sources[0]);
    }
    if (outputs > most_linear_outputs) return;
    for (Levels& cross : choose_crosses(table_, parts_.copies, features_, loops)) {
      if (has_room()) summarised_.push_back(std::move(cross));
    }
  }

  /// One fit of the label columns to each set of parts. They advance in step, so that the calling
  /// thread is free between sweeps.
  [[nodiscard]] std::vector<LabelColumns> fit(std::span<const PartSet> sets,
                                              const SquareMatrix& rotated,
                                              InterruptibleLoops& loops) const {
    const Targets targets = objective_.targets();
    const std::size_t cells = targets.rows() * working_outputs(objective_.loss());
    std::vector<LabelColumns> fits(sets.size());
    std::vector<std::optional<WorkingRows>> rows(sets.size());
    loops.run(sets.size(), cells * (50 + 10 * summarised_.size()), [&](std::size_t s) {
      const WorkingRows& own =
          rows[s].emplace(objective_, parts_.weights_in(sets[s], targets), loops.workers().isa());
      for (const Levels& levels : summarised_) add_statistics(own, levels, fits[s]);
    });
    if (!fits_linear_model_ || !standard_) return fits;
    std::vector<LinearModel> models;
    for (std::optional<WorkingRows>& own : rows) {
      if (own) models.emplace_back(*own, rotated, features_);
    }
    const std::size_t operations = 8 * targets.rows() * (rotated.size() + features_.size() + 3);
    for (std::size_t sweep = 0; sweep < models[0].sweeps(); ++sweep)
      loops.run(models.size(), operations, [&](std::size_t s) { models[s].advance(); });
    for (std::size_t s = 0; s < models.size(); ++s)
      add_linear_scores(models[s], *standard_, features_, table_.columns(), fits[s]);
    return fits;
  }

  /// Trainings share fits: five folds need 16, not 26.
  void fit_for(std::span<const PartSet> trainings, InterruptibleLoops& loops) {
    const SquareMatrix rotated =
        fits_linear_model_ && standard_ ? standard_->rotated(table_, loops) : SquareMatrix{};
    std::vector<PartSet> sets{parts_.all()};
    for (const PartSet training : trainings) {
      for (std::size_t p = 0; p < parts_.count; ++p) {
        const PartSet set = training & ~(PartSet{1} << p);
        if (std::ranges::count(sets, set) == 0) sets.push_back(set);
      }
    }
    const std::size_t at_once = loops.workers().count();
    for (std::size_t first = 0; first < sets.size(); first += at_once) {
      const std::vector<LabelColumns> fits = fit(
          std::span(sets).subspan(first, std::min(at_once, sets.size() - first)), rotated, loops);
      if (first == 0) {
        final_ = fits[0];
        seen_.assign(trainings.size(), final_.values);
      }
      loops.run(trainings.size(), fits.size() * final_.values.size() * table_.rows(),
                [&](std::size_t t) {
                  for (std::size_t s = 0; s < fits.size(); ++s) {
                    fits[s].show(parts_, sets[first + s], trainings[t], seen_[t]);
                    if (sets[first + s] == trainings[t]) fitted_in_[t] = fits[s].columns;
                  }
                });
    }
  }

  const Objective& objective_;
  const Parts& parts_;
  WideTable table_;
  std::vector<std::uint32_t> usable_;
  bool may_see_labels_ = false;
  /// The categorical features, by rising size.
  std::vector<Levels> features_;
  /// The column and row of each category of one row. Trees see it as missing, as they do an unseen
  /// one.
  std::vector<std::pair<std::uint32_t, std::size_t>> unseen_;
  /// The features and crosses that get statistics.
  std::vector<Levels> summarised_;
  std::optional<StandardColumns> standard_;
  bool fits_linear_model_ = false;
  LabelColumns final_;
  /// The label columns as they are fitted to each training.
  std::vector<std::vector<DerivedColumn>> fitted_in_;
  /// By training, label column and row.
  std::vector<std::vector<std::vector<double>>> seen_;
};

}  // namespace spinney::detail
