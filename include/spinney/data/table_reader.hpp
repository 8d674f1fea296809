#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <optional>
#include <utility>

#include "spinney/data/binning.hpp"
#include "spinney/data/encode.hpp"
#include "spinney/data/plan_layout.hpp"
#include "spinney/data/row_facts.hpp"

namespace spinney::detail {

/// Takes from the raw features all that training needs of them: their bins, and their scores under
/// the starting model. The table may come in parts.
class TableReader {
 public:
  /// All the arguments must outlive it.
  TableReader(const Binning& binning, RowFacts& facts, bool may_be_sparse,
              const Execution& execution, Workers& workers)
      : binning_(binning),
        facts_(facts),
        execution_(execution),
        encoder_(binning.schema, binning.bins, facts.kept, binning.absent,
                 plan_layout(may_be_sparse), workers) {
    if (binning.start && binning.start->rounds() > 0) {
      facts.earlier_scores.resize(facts.kept.size() * binning.start->forest().outputs());
    }
  }

  /// `X` starts at input row `first`.
  template <class Derived>
  void add(const Eigen::EigenBase<Derived>& X, std::size_t first) {
    check_feature_count(static_cast<std::size_t>(X.cols()), binning_.bins.size());
    with_table(X, [&](const auto& table) { encoder_.add(table, first); });
    if (facts_.earlier_scores.empty()) return;
    const Eigen::MatrixXd scores = binning_.start->predict(X, {.raw = true}, execution_);
    const KeptRows& kept = facts_.kept;
    const Range rows = kept.within({first, first + static_cast<std::size_t>(X.rows())});
    for (Eigen::Index k = 0; k < scores.cols(); ++k) {
      double* own = &facts_.earlier_scores[static_cast<std::size_t>(k) * kept.size()];
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        own[row] = scores(static_cast<Eigen::Index>(kept.input_row(row) - first), k);
      }
    }
  }

  BinStore finish() && { return std::move(encoder_).finish(); }

 private:
  /// Ranks add up their histograms, so all must have one layout, whatever their own rows.
  [[nodiscard]] Layout plan_layout(bool may_be_sparse) const {
    std::optional<double> absent;
    if (may_be_sparse || facts_.ranks.are_several()) absent = binning_.absent;
    return LayoutPlanner(binning_.bins, facts_.place.total / facts_.ranks.count(), absent).take();
  }

  const Binning& binning_;
  RowFacts& facts_;
  const Execution& execution_;
  Encoder encoder_;
};

}  // namespace spinney::detail
