#pragma once

// Searches one training's rows for formulas and crosses. Each fold searches by itself, so no
// held-out label has a say in which columns there are, or in their values.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/derive/column_lists.hpp"
#include "spinney/fit/derive/deriver.hpp"
#include "spinney/fit/derive/search/cross_search.hpp"
#include "spinney/fit/derive/search/formula_search.hpp"

namespace spinney::detail {

struct SearchedColumns {
  /// They follow the inputs, and their statistics are fitted to all the rows.
  std::vector<DerivedColumn> derived = {};
  /// The same, fitted to the training's rows alone.
  std::vector<DerivedColumn> derived_in_training = {};
  /// The columns that trees see. The others are steps towards them.
  std::vector<std::uint32_t> shown = {};
  /// The shown columns side by side, as the training sees them. The rows are numbered as in `X`.
  std::vector<double> values = {};
};

class ColumnSearch {
 public:
  static constexpr std::size_t most_statistics = 24;
  /// The most columns that a search adds to a model.
  static constexpr std::size_t most_columns =
      3 * FormulaSearch::most_kept + CrossSearch::most_depth * most_statistics;

  /// `deriver` was made from `X`, and the search sees the parts in `training`. The references must
  /// outlive this.
  ColumnSearch(const MatrixView& X, const Deriver& deriver, PartSet training, const Scout& scout)
      : X_(X),
        deriver_(deriver),
        parts_(deriver.parts()),
        training_(training),
        scout_(scout),
        random_(scout.seed, Purpose::row_sample),
        table_(X, contents_of(raw())) {}

  SearchedColumns run() && {
    const std::vector<Row> rows = sampled_rows();
    if (rows.empty()) return {};
    const RowSample sample(X_, raw(), rows, scout_.execution);
    const std::span<const double> labels = sample.data.targets().labels;
    if (std::ranges::adjacent_find(labels, std::not_equal_to{}) == labels.end()) return {};

    std::vector<std::uint32_t> inputs = rows_in({0, table_.columns()});
    std::erase_if(inputs, [&](std::uint32_t j) { return deriver_.role(j) == Role::replaced; });
    // The scout would only learn many categories by heart, so it goes without them. Their crosses
    // then have evidence, and they count as the most important.
    TrainOptions options{
        .rounds = 20, .learning_rate = 0.25, .sampling = {.features_per_node = 0.7}};
    if (inputs.empty()) {
      inputs = {0};
      options.rounds = 0;
    }
    ScoutReport report =
        scout_.run(sample, inputs, contents_of(sample.data).row_data.offsets, options, 63);
    std::vector<std::uint32_t> ranked = deriver_.usable_inputs();
    for (const std::uint32_t j : ranked) {
      if (deriver_.role(j) == Role::replaced) report.importances[j] = math::infinity;
    }
    sort_by_importance(ranked, report.importances);
    sort_by_importance(inputs, report.importances);
    inputs.resize(std::min(inputs.size(), most_rivals));

    add_formulas(rows, inputs, ranked, report);
    const std::vector<Levels> crosses = find_crosses(sample, ranked, report.scores);
    const std::vector<std::uint32_t> counts = add_counts_of(crosses);
    result_.derived = result_.derived_in_training = table_.derived();
    if (!crosses.empty()) add_statistics_of(crosses);
    for (const std::uint32_t j : counts) show(j, table_.column(j));
    return std::move(result_);
  }

 private:
  static constexpr std::size_t most_rows = 32'768;
  static constexpr std::size_t most_rows_for_formulas = 4096;
  /// The inputs that compete with the formulas.
  static constexpr std::size_t most_rivals = 32;
  static constexpr std::size_t most_crossed_features = 20;
  /// A column of whole numbers below this, such as hours or ratings, may be crossed too.
  static constexpr double most_small_number = 32;

  [[nodiscard]] const Dataset& raw() const { return deriver_.objective().data(); }

  /// Copies of a row would agree with it in any cross, so they are left out.
  [[nodiscard]] std::vector<Row> sampled_rows() const {
    std::vector<Row> own;
    for (Row row = 0, distinct = 0; row < table_.rows(); ++row) {
      if (parts_.copies[row] != distinct) continue;
      ++distinct;
      if (parts_.holds(training_, row)) own.push_back(row);
    }
    std::vector<Row> rows = evenly_drawn(own.size(), most_rows, random_);
    for (Row& row : rows) row = own[row];
    return rows;
  }

  /// `report` is on `rows`.
  void add_formulas(std::span<const Row> rows, std::span<const std::uint32_t> rivals,
                    std::vector<std::uint32_t> numbers, const ScoutReport& report) {
    std::erase_if(numbers, [&](std::uint32_t j) {
      return raw().schema().features[j].categorical || report.importances[j] == 0;
    });
    if (numbers.size() < 2) return;
    std::vector<Row> fewer = evenly_drawn(rows.size(), most_rows_for_formulas, random_);
    std::vector<double> scores;
    for (std::size_t first = 0; first < report.scores.size(); first += rows.size()) {
      for (const Row i : fewer) scores.push_back(report.scores[first + i]);
    }
    for (Row& row : fewer) row = rows[row];
    RowSample sample(X_, raw(), fewer, scout_.execution);
    std::vector<std::uint32_t> best =
        FormulaSearch(scout_, sample, rivals, scores).best(std::move(numbers));
    std::vector<DerivedColumn> formulas = sample.table.derived();
    const std::vector<std::uint32_t> places = keep_columns(formulas, table_.columns(), best);
    for (DerivedColumn& formula : formulas) table_.add(std::move(formula), Role::projection);
    for (const std::uint32_t j : best) show(places[j], table_.column(places[j]));
  }

  std::vector<Levels> find_crosses(const RowSample& sample, std::vector<std::uint32_t> features,
                                   std::span<const double> scores) {
    const auto is_small = [](double x) {
      return math::is_nan(x) || (x >= 0 && x < most_small_number && x == std::floor(x));
    };
    std::erase_if(features, [&](std::uint32_t j) {
      return !raw().schema().features[j].categorical &&
             !std::ranges::all_of(table_.column(j), is_small);
    });
    features.resize(std::min(features.size(), most_crossed_features));
    const std::size_t most = most_statistics / working_outputs(erased(scout_.loss));
    if (most < 2 || features.size() < 2) return {};

    std::vector<Levels> crosses;
    for (const std::vector<std::uint32_t>& columns :
         CrossSearch(sample.table, features, derivatives_at(scores, sample.data)).best(most)) {
      std::uint32_t first = columns[0];
      for (std::size_t next = 1; next + 1 < columns.size(); ++next)
        first = numbering_of({first, columns[next]});
      crosses.emplace_back(table_, parts_.copies, std::vector{first, columns.back()});
    }
    return crosses;
  }

  /// A lookup takes two columns, so a deeper cross starts from a column that numbers their cells.
  std::uint32_t numbering_of(std::vector<std::uint32_t> pair) {
    for (auto j = static_cast<std::uint32_t>(X_.columns()); j < table_.columns(); ++j) {
      if (table_.role(j) == Role::hidden && table_.derivation_of(j).sources == pair) return j;
    }
    const Levels cells(table_, parts_.copies, std::move(pair));
    const std::vector<Row> places = rows_in({0, cells.size()});
    DerivedColumn column = cells.lookup("cell", std::vector<double>(places.begin(), places.end()));
    column.numbers.back() = static_cast<double>(cells.size());
    return table_.add(std::move(column), Role::hidden);
  }

  [[nodiscard]] std::vector<std::vector<Derivatives>> derivatives_at(std::span<const double> scores,
                                                                     const Dataset& data) const {
    const Targets targets = data.targets();
    const std::size_t rows = targets.rows();
    const std::size_t stride = output_stride(rows);
    std::vector<double> padded = padded_scores(scores, rows);
    std::vector<double> scratch(padded.size());
    std::vector<Derivatives> found(padded.size());
    erased(scout_.loss)
        .derive({padded.data(), stride, targets.labels, rows, isa(), scratch.data(), found.data(),
                 stride});
    std::vector<std::vector<Derivatives>> weighted(scores.size() / rows);
    for (std::size_t k = 0; k < weighted.size(); ++k) {
      for (std::size_t row = 0; row < rows; ++row) {
        const auto [g, h] = found[k * stride + row];
        weighted[k].push_back(
            {math::product(targets.weight(row), g), math::product(targets.weight(row), h)});
      }
    }
    return weighted;
  }

  /// Where cells hold few rows, their number tells how far to trust their statistics.
  std::vector<std::uint32_t> add_counts_of(std::span<const Levels> crosses) {
    std::vector<std::uint32_t> columns;
    for (const Levels& cross : crosses) {
      if (30 * cross.categories >= table_.rows())
        columns.push_back(table_.add(cross.lookup("count", cross.rows_of_level), Role::statistic));
    }
    return columns;
  }

  /// As in the deriver, a row sees a fit to the training's parts but its own.
  void add_statistics_of(std::span<const Levels> crosses) {
    const auto fit_to = [&](PartSet set) {
      const WorkingRows rows(deriver_.objective(), parts_.weights_in(set, raw().targets()), isa());
      LabelColumns fit;
      for (const Levels& cross : crosses) add_statistics(rows, cross, fit);
      return fit;
    };
    const LabelColumns whole = fit_to(parts_.all());
    LabelColumns seen = training_ == parts_.all() ? whole : fit_to(training_);
    for (std::size_t p = 0; p < parts_.count; ++p) {
      const PartSet others = training_ & ~(PartSet{1} << p);
      if (others != training_) fit_to(others).show(parts_, others, training_, seen.values);
    }
    for (std::size_t c = 0; c < whole.columns.size(); ++c) {
      show(static_cast<std::uint32_t>(table_.columns() + c), seen.values[c]);
      result_.derived.push_back(whole.columns[c]);
      result_.derived_in_training.push_back(std::move(seen.columns[c]));
    }
  }

  void show(std::uint32_t column, std::span<const double> values) {
    const std::size_t first = result_.values.size();
    result_.values.resize(first + X_.rows(), math::nan);
    const KeptRows& kept = contents_of(raw()).row_data.kept;
    for (std::size_t row = 0; row < values.size(); ++row)
      result_.values[first + kept.input_row(row)] = values[row];
    result_.shown.push_back(column);
  }

  [[nodiscard]] Isa isa() const { return Workers(scout_.execution).isa(); }

  const MatrixView& X_;
  const Deriver& deriver_;
  const Parts& parts_;
  PartSet training_;
  const Scout& scout_;
  RandomStream random_;
  /// It has all the rows.
  WideTable table_;
  SearchedColumns result_;
};

}  // namespace spinney::detail
