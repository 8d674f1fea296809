#pragma once

// Finds the crosses of categories whose cells tell what a scout has missed.
//
// If a cell has an effect, the gradients of its rows agree in sign. So a cross's evidence is the
// sum of g_i g_j / (H + penalty) over the pairs of rows that share a cell, in standard deviations
// of what noise would give. All pairs of features are tried, and the best are crossed again.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/linear_algebra.hpp"
#include "spinney/fit/derive/levels.hpp"
#include "spinney/loss/erased_loss.hpp"

namespace spinney::detail {

class CrossSearch {
 public:
  static constexpr std::size_t most_depth = 4;

  /// `derivatives` are the weighted g and h of the table's rows, for each output. No row is a copy.
  CrossSearch(const WideTable& table, std::span<const std::uint32_t> features,
              std::vector<std::vector<Derivatives>> derivatives)
      : derivatives_(std::move(derivatives)),
        whole_{{}, rows_in({0, table.rows()}), {table.rows()}} {
    const std::vector<std::size_t> singly(whole_.rows.begin(), whole_.rows.end());
    for (const std::uint32_t j : features) {
      features_.emplace_back(table, singly, std::vector{j});
      sums_.resize(std::max(sums_.size(), features_.back().size() + 1));
    }
    for (const std::vector<Derivatives>& own : derivatives_) {
      const double total = sum_over(own.size(), [&](std::size_t i) { return own[i].hessian; });
      penalties_.push_back(math::quotient(total, static_cast<double>(own.size()) / penalty_rows));
    }
  }

  /// Returns the columns of each cross, from the most evident on.
  std::vector<std::vector<std::uint32_t>> best(std::size_t most) && {
    std::vector<Cross> parents;
    for (std::uint32_t f = 0; f < features_.size(); ++f)
      parents.push_back(divided(whole_, {0, 0, f}));
    std::vector<std::pair<double, std::vector<std::uint32_t>>> found;
    for (std::size_t depth = 2; depth <= most_depth; ++depth) {
      std::vector<Cross> next;
      for (const Trial& trial : trials_from(parents)) {
        const Cross& parent = parents[trial.parent];
        if (depth < most_depth && next.size() < most_deepened && trial.evidence > 1)
          next.push_back(divided(parent, trial));
        if (trial.evidence < std::max(least_evidence, parent.evidence)) continue;
        std::vector<std::uint32_t> columns = parent.features;
        columns.push_back(trial.feature);
        for (std::uint32_t& f : columns) f = features_[f].sources[0];
        found.emplace_back(-trial.evidence, std::move(columns));
      }
      parents = std::move(next);
    }
    std::ranges::sort(found);
    std::vector<std::vector<std::uint32_t>> crosses(std::min(most, found.size()));
    for (std::size_t c = 0; c < crosses.size(); ++c) crosses[c] = std::move(found[c].second);
    return crosses;
  }

 private:
  static constexpr double penalty_rows = 5;
  static constexpr double least_evidence = 3;
  static constexpr std::size_t most_deepened = 6;

  /// `rows` go cell by cell, and `ends` has the end of each cell. Cells of one row are left out.
  struct Cross {
    /// These are places in `features_`.
    std::vector<std::uint32_t> features;
    std::vector<Row> rows = {};
    std::vector<std::size_t> ends = {};
    double evidence = 0;
  };

  /// A parent, crossed with one more feature.
  struct Trial {
    double evidence;
    std::size_t parent;
    std::uint32_t feature;
  };

  struct CellSums {
    double gradient = 0;
    double squares = 0;
    double fourth_powers = 0;
    double hessian = 0;
    std::size_t rows = 0;
  };

  /// The most evident come first.
  std::vector<Trial> trials_from(std::span<const Cross> parents) {
    std::vector<std::vector<std::uint32_t>> tried;
    std::vector<Trial> trials;
    for (std::size_t p = 0; p < parents.size(); ++p) {
      for (std::uint32_t f = 0; f < features_.size(); ++f) {
        std::vector<std::uint32_t> set = parents[p].features;
        if (std::ranges::count(set, f) > 0) continue;
        set.push_back(f);
        std::ranges::sort(set);
        if (std::ranges::count(tried, set) > 0) continue;
        tried.push_back(std::move(set));
        trials.push_back({evidence_for(parents[p], features_[f]), p, f});
      }
    }
    std::ranges::stable_sort(trials, std::greater{}, &Trial::evidence);
    // Two features that say the same give the same cells.
    const auto are_same = [](const Trial& a, const Trial& b) {
      return a.evidence - b.evidence < 1e-9;
    };
    trials.erase(std::unique(trials.begin(), trials.end(), are_same), trials.end());
    return trials;
  }

  /// It is 0 if the cross has hardly more cells than one of its two sides.
  double evidence_for(const Cross& parent, const Levels& levels) {
    double agreement = 0;
    double variance = 0;
    std::size_t cells = 0;
    for (std::size_t k = 0; k < derivatives_.size(); ++k) {
      for (std::size_t i = 0; const std::size_t end : parent.ends) {
        for (; i < end; ++i) {
          const auto [g, h] = derivatives_[k][parent.rows[i]];
          const double square = math::product(g, g);
          CellSums& sums = count_row(levels.of_row[parent.rows[i]]);
          sums.gradient += g;
          sums.squares += square;
          sums.fourth_powers += math::product(square, square);
          sums.hessian += h;
        }
        for (const std::uint32_t level : met_) {
          const auto [g, squares, fourth_powers, h, rows] = std::exchange(sums_[level], {});
          if (rows == 1 || level == levels.size()) continue;
          const double weight = math::quotient(1, h + penalties_[k]);
          agreement += math::product(weight, math::product(g, g) - squares);
          variance += math::product(math::product(weight, weight),
                                    math::product(squares, squares) - fourth_powers);
        }
        cells += k == 0 ? met_.size() : 0;
        met_.clear();
      }
    }
    if (10 * cells < 11 * std::max(parent.ends.size(), levels.size()) || !(variance > 0)) return 0;
    const double evidence = math::quotient(agreement, std::sqrt(2 * variance));
    return math::is_finite(evidence) ? evidence : 0;
  }

  Cross divided(const Cross& parent, const Trial& trial) {
    const Levels& levels = features_[trial.feature];
    Cross cross{.features = parent.features, .evidence = trial.evidence};
    cross.features.push_back(trial.feature);
    constexpr std::size_t left_out = ~std::size_t{0};
    std::vector<std::size_t> next_place(sums_.size());
    for (std::size_t begin = 0; const std::size_t end : parent.ends) {
      const auto rows = std::span(parent.rows).subspan(begin, end - begin);
      for (const Row row : rows) count_row(levels.of_row[row]);
      for (const std::uint32_t level : met_) {
        const std::size_t count = std::exchange(sums_[level], {}).rows;
        next_place[level] = count == 1 || level == levels.size() ? left_out : cross.rows.size();
        if (next_place[level] == left_out) continue;
        cross.rows.resize(cross.rows.size() + count);
        cross.ends.push_back(cross.rows.size());
      }
      met_.clear();
      for (const Row row : rows) {
        std::size_t& place = next_place[levels.of_row[row]];
        if (place != left_out) cross.rows[place++] = row;
      }
      begin = end;
    }
    return cross;
  }

  CellSums& count_row(std::uint32_t level) {
    if (sums_[level].rows++ == 0) met_.push_back(level);
    return sums_[level];
  }

  std::vector<std::vector<Derivatives>> derivatives_;
  std::vector<double> penalties_;
  std::vector<Levels> features_;
  /// The one cell of all the rows.
  Cross whole_;
  /// The sums for each level within one cell of a parent, and the levels that have any.
  std::vector<CellSums> sums_;
  std::vector<std::uint32_t> met_;
};

}  // namespace spinney::detail
