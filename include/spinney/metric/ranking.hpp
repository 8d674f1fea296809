#pragma once

// How well each group's rows are ordered. Tied scores count as the mean over all their orders, so
// the order of the input earns nothing. A group with nothing relevant cannot be ordered wrongly,
// and scores 1.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/metric/concepts.hpp"
#include "spinney/metric/ties.hpp"

namespace spinney {

/// The gain of a row of label y, before the discount of its rank.
enum class Relevance {
  exponential,  ///< 2^y - 1, for a whole y from 0 to 255.
  linear,       ///< y, from 0 to 1e75.
};

namespace detail {

inline bool is_relevance(Relevance kind, double label) {
  return kind == Relevance::linear ? label >= 0 && label <= 1e75 : is_class(label, 256);
}

inline double gain_of(Relevance kind, double label) {
  if (kind == Relevance::linear) return label;
  return math::sum(power_of_two(static_cast<int>(label)), -1);
}

/// 1 / log2(rank + 2), for ranks from 0.
inline double discount(std::size_t rank) {
  const auto compute = [](std::size_t r) {
    return math::quotient(math::log(2), math::log(static_cast<double>(r + 2)));
  };
  static const std::vector<double> first = [&] {
    std::vector<double> table(1024);
    for (std::size_t r = 0; r < table.size(); ++r) table[r] = compute(r);
    return table;
  }();
  return rank < first.size() ? first[rank] : compute(rank);
}

/// The sum of gain * discount over the top ranks of the best order.
inline double ideal_dcg(Relevance kind, std::span<const double> labels, std::size_t top) {
  std::vector<double> best(std::min(top, labels.size()));
  std::partial_sort_copy(labels.begin(), labels.end(), best.begin(), best.end(), std::greater<>{});
  double total = 0;
  for (std::size_t rank = 0; rank < best.size(); ++rank) {
    total = math::sum(total, math::product(gain_of(kind, best[rank]), discount(rank)));
  }
  return total;
}

/// A metric of the first `top` ranks, or of all if that is 0.
class TopRanks {
 public:
  static constexpr bool higher_is_better = true;
  std::string name;

 protected:
  TopRanks(const char* kind, int top) : name(top == 0 ? kind : concat(kind, "@", top)) {
    check_option(top >= 0, concat(kind, " top"), "at least 0", top);
    if (top > 0) top_ = static_cast<std::size_t>(top);
  }

  [[nodiscard]] std::size_t top() const { return top_; }

 private:
  std::size_t top_ = ~std::size_t{0};
};

}  // namespace detail

/// The sum of gain / log2(rank + 2) over the top ranks, as a share of the best order's.
class Ndcg : public detail::TopRanks {
 public:
  explicit Ndcg(int top = 0, Relevance relevance = Relevance::exponential)
      : TopRanks("NDCG", top), relevance_(relevance) {}

  [[nodiscard]] double of_group(std::span<const double> scores,
                                std::span<const double> labels) const {
    const double ideal = detail::ideal_dcg(relevance_, labels, top());
    if (ideal == 0) return 1;
    double dcg = 0;
    detail::for_each_tie(scores, [&](std::size_t first, std::span<const std::size_t> rows) {
      double gain = 0;
      for (const std::size_t row : rows) {
        gain = math::sum(gain, detail::gain_of(relevance_, labels[row]));
      }
      gain = math::quotient(gain, static_cast<double>(rows.size()));
      for (std::size_t rank = first; rank < std::min(top(), first + rows.size()); ++rank) {
        dcg = math::sum(dcg, math::product(gain, detail::discount(rank)));
      }
    });
    return std::min(1.0, math::quotient(dcg, ideal));
  }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return outputs == 1 && detail::is_relevance(relevance_, label);
  }

 private:
  Relevance relevance_;
};

/// A row is relevant if its label is above 0. This sums the precision at each relevant row in the
/// top ranks, and divides by the most relevant rows that could be there.
class MeanAveragePrecision : public detail::TopRanks {
 public:
  explicit MeanAveragePrecision(int top = 0) : TopRanks("MAP", top) {}

  [[nodiscard]] double of_group(std::span<const double> scores,
                                std::span<const double> labels) const {
    using math::product, math::quotient, math::sum;
    double above = 0;
    double total = 0;
    detail::for_each_tie(scores, [&](std::size_t first, std::span<const std::size_t> rows) {
      double hits = 0;
      for (const std::size_t row : rows) hits += labels[row] > 0 ? 1 : 0;
      const auto tied = static_cast<double>(rows.size());
      // Given a relevant row at a rank, each tied row before it is relevant with this chance.
      const double chance = tied > 1 ? quotient(hits - 1, tied - 1) : 0;
      for (std::size_t i = 0; i < rows.size() && first + i < top(); ++i) {
        const double found = sum(above + 1, product(chance, static_cast<double>(i)));
        total = sum(total, product(quotient(hits, tied),
                                   quotient(found, static_cast<double>(first + i + 1))));
      }
      above += hits;
    });
    if (above == 0) return 1;
    return std::min(1.0, quotient(total, std::min(above, static_cast<double>(top()))));
  }

  [[nodiscard]] bool accepts(double label, int outputs) const { return outputs == 1 && label >= 0; }
};

}  // namespace spinney
