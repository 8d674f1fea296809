#pragma once

// Finds the sums, differences, products and ratios of numbers that trees would gain from.
//
// A scout that has learned the inputs goes on with every pair of the important numbers as further
// columns. Those that it uses most are combined once more, with the numbers and with one another.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/derive/search/scout.hpp"

namespace spinney::detail {

class FormulaSearch {
 public:
  /// `inputs` compete with the formulas, and the rows start from `scores`. The formulas are added
  /// to the sample's table. All the arguments must outlive this.
  FormulaSearch(const Scout& scout, RowSample& sample, std::span<const std::uint32_t> inputs,
                std::span<const double> scores)
      : scout_(scout), sample_(sample), inputs_(inputs), scores_(scores) {}

  static constexpr std::size_t most_kept = 16;

  /// Returns the columns of the best formulas. `numbers` start with the most important.
  std::vector<std::uint32_t> best(std::vector<std::uint32_t> numbers) && {
    std::erase_if(numbers, [&](std::uint32_t j) { return extent_of(j).spread == 0; });
    numbers.resize(std::min(numbers.size(), most_numbers));
    for (std::size_t a = 0; a < numbers.size(); ++a) {
      for (std::size_t b = a + 1; b < numbers.size(); ++b) combine(numbers[a], numbers[b]);
    }
    if (formulas_.empty()) return {};
    keep_most_used();

    numbers.resize(std::min(numbers.size(), most_numbers_again));
    for (std::size_t a = 0, count = std::min(formulas_.size(), most_deepened); a < count; ++a) {
      const std::vector<std::uint32_t> own = sample_.table.derivation_of(formulas_[a]).sources;
      for (const std::uint32_t j : numbers) {
        if (std::ranges::count(own, j) == 0) combine(formulas_[a], j);
      }
      for (std::size_t b = 0; b < a; ++b) combine(formulas_[b], formulas_[a]);
    }
    keep_most_used();
    return std::move(formulas_);
  }

 private:
  static constexpr std::size_t most_numbers = 8;
  static constexpr std::size_t most_numbers_again = 6;
  static constexpr std::size_t most_deepened = 4;

  struct Extent {
    double median = 0;
    /// The range of the middle 90%, or else of all. It is 0 for under three values, since one split
    /// then tells all.
    double spread = 0;
  };

  [[nodiscard]] Extent measure(std::uint32_t j) const {
    std::vector<double> x = sample_.table.sample(j, 512);
    std::erase_if(x, [](double value) { return !math::is_finite(value); });
    for (double& value : x) value = math::sum(value, 0);  // -0 would sort among the zeros by chance
    std::ranges::sort(x);
    if (x.empty() || std::ranges::upper_bound(x, x[0]) >= std::ranges::lower_bound(x, x.back()))
      return {};
    const double middle = x[x.size() - 1 - x.size() / 20] - x[x.size() / 20];
    const double spread = middle > 0 ? middle : x.back() - x[0];
    return {x[x.size() / 2], spread > 1e-100 && spread < 1e100 ? spread : 0};
  }

  Extent extent_of(std::uint32_t j) {
    const auto [at, is_new] = extents_.try_emplace(j);
    if (is_new) at->second = measure(j);
    return at->second;
  }

  /// Numbers of about the same spread may share a unit, so they are added as they are. Otherwise a
  /// power of two brings the second to the scale of the first.
  void combine(std::uint32_t a, std::uint32_t b) {
    const auto [median_a, first] = extent_of(a);
    const auto [median_b, second] = extent_of(b);
    if (first == 0 || second == 0) return;
    const double factor =
        power_of_two(first >= second ? exponent_of(math::quotient(first, second))
                                     : -exponent_of(math::quotient(second, first)));
    const std::string scale = factor == 1 ? "" : concat(factor, " ");
    const auto add = [&](std::string_view sign, Derivation kind, std::vector<double> numbers) {
      DerivedColumn column{
          concat(name_of(a), sign, kind == Derivation::sum ? scale : "", name_of(b)),
          kind,
          {a, b},
          std::move(numbers)};
      formulas_.push_back(sample_.table.add(std::move(column), Role::projection));
    };
    add(" + ", Derivation::sum, {factor, median_a, median_b});
    add(" - ", Derivation::sum, {-factor, median_a, median_b});
    add(" * ", Derivation::product, {median_a, median_b});
    add(" / ", Derivation::quotient, {median_a, median_b});
  }

  [[nodiscard]] std::string name_of(std::uint32_t j) const {
    const std::string name = sample_.table.name_of(j);
    return sample_.table.role(j) == Role::input ? name : concat("(", name, ")");
  }

  void keep_most_used() {
    std::vector<std::uint32_t> columns(inputs_.begin(), inputs_.end());
    columns.insert(columns.end(), formulas_.begin(), formulas_.end());
    const TrainOptions options{
        .rounds = 25, .learning_rate = 0.2, .sampling = {.features_per_tree = 0.3}};
    const std::vector<double> uses = scout_.run(sample_, columns, scores_, options, 31).importances;
    std::erase_if(formulas_, [&](std::uint32_t j) {
      // One that is used far less than a formula within it is only a blurred copy of that.
      const auto is_outdone_by = [&](std::uint32_t source) {
        return sample_.table.role(source) != Role::input && 2 * uses[j] < uses[source];
      };
      return uses[j] == 0 ||
             std::ranges::any_of(sample_.table.derivation_of(j).sources, is_outdone_by);
    });
    sort_by_importance(formulas_, uses);
    formulas_.resize(std::min(formulas_.size(), most_kept));
  }

  const Scout& scout_;
  RowSample& sample_;
  std::span<const std::uint32_t> inputs_;
  std::span<const double> scores_;
  std::vector<std::uint32_t> formulas_;
  /// By column.
  std::map<std::uint32_t, Extent> extents_;
};

}  // namespace spinney::detail
