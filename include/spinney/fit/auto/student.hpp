#pragma once

// Distillation: one small booster, the student, learns the raw scores of a blend, its teacher.
//
// The teacher's scores have no noise, and can be had for any row. So the student takes long steps,
// and learns on made-up rows too: real ones, with some cells taken from other rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_options.hpp"
#include "spinney/fit/auto/merge.hpp"
#include "spinney/fit/derive/search/scout.hpp"
#include "spinney/fit/derive/working_rows.hpp"
#include "spinney/loss/multi_target.hpp"

namespace spinney::detail {

class Student {
 public:
  /// What every student of one table shares. `raw` was made from `X` and `given`.
  struct School {
    const MatrixView& X;
    const DatasetOptions& given;
    const Dataset& raw;
    const AutoOptions& options;
    const Execution& execution;
    /// The saved bytes of a forest.
    Callback<std::size_t(const Forest&)> bytes_of;
    /// It is told the share of a student that is done.
    Callback<bool(double)> keep_going;
  };

  /// The rows are held as doubles, so wider tables have no student.
  static bool can_learn(const Schema& schema) {
    return schema.sparse_indices.empty() && schema.features.size() <= max_columns_with_derived;
  }

  /// It learns from the dataset's `rows`. `constant` is the teacher with no trees. The references
  /// must outlive this.
  Student(const School& school, const Model& teacher, Forest constant, std::span<const Row> rows)
      : school_(school), teacher_(teacher), forest_(std::move(constant)), real_rows_(rows) {}

  /// Returns a forest of about `max_bytes`, or somewhat more. It throws `Cancelled` if `keep_going`
  /// says so.
  Forest train() && {
    choose_columns();
    const TrainOptions options = options_for(school_.options.max_bytes - school_.bytes_of(forest_));
    const Dataset data = lessons();
    BoosterState booster(data, MultiTarget(teacher_.outputs()), options, school_.execution);
    const std::vector<double> wanted = linked(padded_scores(data.targets().labels, data.rows()));
    for (int round = 0; round < options.rounds; ++round) {
      if (round % 16 == 0 && !school_.keep_going(static_cast<double>(round) / options.rounds))
        throw Cancelled{};
      forest_.classes() > 0 ? step_towards(wanted, booster) : booster.step();
    }
    ForestSum sum(forest_.outputs(), to_size(options.rounds));
    sum.add(std::move(booster).take_forest(), 1, 1);
    std::move(sum).move_into(forest_);
    return std::move(forest_);
  }

 private:
  static constexpr std::size_t most_derived_shown = 24;
  static constexpr std::size_t most_cells = std::size_t{1} << 25;

  /// The student sees the derived columns from which the teacher gains most, as far as they fit in
  /// half the room. Sets of categories are costly, so it sees only those that the teacher splits.
  void choose_columns() {
    const Forest& teacher = teacher_.forest();
    const std::vector<Feature>& inputs = teacher.schema.features;
    std::vector<double> gains(teacher.columns());
    for (const Tree& tree : teacher.trees) {
      for (const Node& node : tree.nodes) gains[node.feature] += node.gain;
    }
    std::vector<std::uint32_t> ranked = rows_in({inputs.size(), teacher.columns()});
    std::erase_if(ranked, [&](std::uint32_t j) { return !(gains[j] > 0); });
    sort_by_importance(ranked, gains);
    ranked.resize(std::min(ranked.size(), most_derived_shown));

    const std::size_t most_bytes = school_.bytes_of(forest_) / 2 + school_.options.max_bytes / 2;
    std::vector<std::uint32_t> wanted;
    std::vector<std::uint32_t> places;
    for (const std::uint32_t j : ranked) {
      wanted.push_back(j);
      Forest wider = forest_;
      wider.derived = teacher.derived;
      std::vector<std::uint32_t> own = keep_columns(wider.derived, inputs.size(), wanted);
      if (school_.bytes_of(wider) > most_bytes) {
        wanted.pop_back();
        continue;
      }
      forest_ = std::move(wider);
      places = std::move(own);
    }
    is_shown_.resize(forest_.columns());
    for (std::size_t j = 0; j < inputs.size(); ++j)
      is_shown_[j] = gains[j] > 0 || !inputs[j].categorical;
    for (const std::uint32_t j : wanted) is_shown_[places[j]] = true;
  }

  /// More room goes to both more and larger trees, and fewer rounds take longer steps.
  [[nodiscard]] TrainOptions options_for(std::size_t bytes) const {
    const Constraints& constraints = school_.options.constraints;
    const bool shares_trees = constraints.increasing.empty() && constraints.decreasing.empty();
    const std::size_t outputs = forest_.outputs();
    // A split takes at least 3.5 bytes, and each further value in its leaf half a byte.
    const std::size_t splits = 2 * bytes / (shares_trees ? 6 + outputs : 7 * outputs);
    const int leaves = static_cast<int>(std::clamp(std::sqrt(splits) / 4, 4.0, 64.0));
    const int rounds =
        static_cast<int>(std::min<std::size_t>(splits / to_size(leaves - 1), 1999)) + 1;
    return {.rounds = rounds,
            .learning_rate = std::clamp(math::quotient(4, std::sqrt(rounds)), 0.1, 0.7),
            .tree = {.max_leaves = leaves,
                     .min_rows = 10,
                     .categorical = {.min_group_rows = 20},
                     .vector_leaves = shares_trees},
            .sampling = {.features_per_tree = constraints.interactions.empty() ? 0.7 : 1,
                         .seed = school_.options.seed},
            .constraints = constraints};
  }

  /// The real and the made-up rows, with the teacher's scores as labels.
  [[nodiscard]] Dataset lessons() const {
    const std::size_t inputs = forest_.schema.features.size();
    const std::size_t count = real_rows_.size();
    const std::size_t rows = std::min(std::max(std::min<std::size_t>(10 * count, 80'000),
                                               std::min<std::size_t>(2 * count, 400'000)),
                                      most_cells / (forest_.columns() + forest_.outputs()) + 1000);
    const RandomStream random(school_.options.seed, Purpose::shuffle);
    std::vector<Row> chosen = evenly_drawn(count, rows, random);
    for (Row& row : chosen) row = real_rows_[row];
    const RowSample real(school_.X, school_.raw, chosen, school_.execution);

    // A made-up row changes 15% of its cells, or more if that would be under one.
    const std::uint64_t swaps_in_100 = std::clamp<std::uint64_t>(100 / inputs, 15, 30);
    std::vector<double> table(rows * forest_.columns());
    for (std::size_t j = 0; j < inputs; ++j) {
      for (std::size_t i = 0; i < rows; ++i) {
        const std::uint64_t drawn = random[j * rows + i];
        const bool swaps = i >= chosen.size() && drawn % 100 < swaps_in_100;
        table[j * rows + i] = real.table.column(j)[(swaps ? drawn >> 16 : i) % chosen.size()];
      }
    }
    std::vector<double> scores(rows * forest_.outputs());
    write_predictions(teacher_, MatrixView::of_columns(table.data(), rows, inputs, rows),
                      {.raw = true}, school_.execution, {scores.data(), 1, rows});
    derive_columns(forest_.derived, inputs, table.data(), rows, rows);

    std::vector<double> weights(rows);
    for (std::size_t i = 0; i < rows; ++i)
      weights[i] = real.data.targets().weight(i % chosen.size());
    DatasetOptions options{.weights = weights,
                           .max_bins = school_.given.max_bins,
                           .min_rows_per_bin = school_.given.min_rows_per_bin.given_or(1)};
    for (std::size_t j = 0; j < forest_.columns(); ++j) {
      if (!is_shown_[j]) std::fill_n(&table[j * rows], rows, math::nan);
      if (j < inputs && forest_.schema.features[j].categorical)
        options.categorical.push_back(static_cast<int>(j));
    }
    return dataset_of(MatrixView::of_columns(table.data(), rows, forest_.columns(), rows),
                      matrix_of(scores, rows), options, school_.execution);
  }

  /// The outputs of `scores` are equally far apart.
  [[nodiscard]] std::vector<double> linked(std::vector<double> scores) const {
    const std::size_t stride = scores.size() / forest_.outputs();
    apply_link_to_rows(forest_.link, Workers(school_.execution).isa(), scores.data(), stride,
                       forest_.outputs(), stride / row_padding * row_padding, scores.data(),
                       stride);
    return scores;
  }

  /// A round of log loss on the teacher's probabilities q, which spends no splits on how sure a
  /// sure row is. The hessian is the greater of those at p and q, so that a long step is safe.
  void step_towards(std::span<const double> wanted, BoosterState& booster) const {
    const Predictions scores = booster.scores();
    const Targets targets = booster.data().targets();
    const std::size_t stride = output_stride(scores.rows);
    std::vector<double> found(wanted.size());
    for (std::size_t k = 0; k < scores.outputs; ++k)
      std::copy_n(scores.data + k * scores.output_stride, scores.rows, &found[k * stride]);
    found = linked(std::move(found));
    std::vector<double> gradients(scores.rows * scores.outputs);
    std::vector<double> hessians(gradients.size());
    for (std::size_t k = 0; k < scores.outputs; ++k) {
      for (std::size_t i = 0; i < scores.rows; ++i) {
        const double p = found[k * stride + i];
        const double q = wanted[k * stride + i];
        gradients[k * scores.rows + i] = math::product(targets.weight(i), p - q);
        hessians[k * scores.rows + i] = math::product(
            targets.weight(i), std::max(math::product(p, 1 - p), math::product(q, 1 - q)));
      }
    }
    booster.step(matrix_of(gradients, scores.rows), matrix_of(hessians, scores.rows));
  }

  const School& school_;
  const Model& teacher_;
  /// It has the student's derived columns, and at last its trees.
  Forest forest_;
  std::span<const Row> real_rows_;
  std::vector<bool> is_shown_;
};

}  // namespace spinney::detail
