#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/loss/quantile.hpp"
#include "spinney/metric/intervals.hpp"

namespace spinney {

/// Several quantiles of one label, such as `Quantiles{0.1, 0.5, 0.9}`. Each output is trained as by
/// `Quantile`, and the link sorts a row's predictions. So they never cross, and sorting never
/// raises the summed loss (Chernozhukov, Fernandez-Val and Galichon 2010).
class Quantiles {
 public:
  Quantiles(std::initializer_list<double> levels) : Quantiles(std::vector(levels)) {}

  /// The levels must rise.
  explicit Quantiles(std::vector<double> levels)
      : levels_(std::move(levels)), each_(levels_.begin(), levels_.end()) {
    detail::check_option(levels_.size() >= 2 && levels_.size() <= 1000, "quantile levels",
                         "from 2 to 1000 in number", levels_.size());
    for (std::size_t k = 1; k < levels_.size(); ++k) {
      detail::check_option(levels_[k] > levels_[k - 1], "quantile level",
                           detail::concat("above the one before it, ", levels_[k - 1]), levels_[k]);
    }
  }

  [[nodiscard]] std::string name() const {
    std::string words = "quantile";
    for (const double level : levels_) words += detail::concat(" ", level);
    return words;
  }

  [[nodiscard]] int outputs() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] Link link() const { return Link::sorted; }

  [[nodiscard]] double value(std::span<const double> scores, double label) const {
    double total = 0;
    for (std::size_t k = 0; k < each_.size(); ++k)
      total = math::sum(total, each_[k].value(scores[k], label));
    return total;
  }

  void derivatives(std::span<const double> scores, double label, std::span<Derivatives> out) const {
    for (std::size_t k = 0; k < each_.size(); ++k) out[k] = each_[k].derivatives(scores[k], label);
  }

  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    std::vector<double> scores = levels_;
    for (double& score : scores) score = targets.quantile(score);
    return scores;
  }

  [[nodiscard]] double leaf_quantile(int output) const { return levels_[detail::to_size(output)]; }
  [[nodiscard]] MeanPinballError metric() const { return MeanPinballError(levels_); }

 private:
  std::vector<double> levels_;
  std::vector<Quantile> each_;
};

}  // namespace spinney
