#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/loss/chunk.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney::detail {

/// Where a loss's type ends. It is inlined into loops over many rows, and all that follows is
/// compiled once.
class ErasedLoss {
 public:
  using Values = std::span<const double>;

  template <Loss L>
  explicit ErasedLoss(const L& loss)
      : name_(name_of(loss)),
        link_(link_of(loss)),
        outputs_(outputs_of(loss)),
        label_rule_(label_rule_of(loss)),
        metric_(metric_of(loss)) {
    check_option(outputs_ >= 1, "the loss's outputs", "at least 1", outputs_);
    start_scores_ = [loss](const Targets& all) { return start_scores_of(loss, all); };
    count_accepted_ = [loss](std::span<const double> labels) {
      std::size_t count = 0;
      while (count < labels.size() && accepts_label(loss, labels[count])) ++count;
      return count;
    };
    if constexpr (GroupLoss<L>) {
      derive_group_ = [loss](Values scores, Values labels, std::span<Derivatives> out) {
        loss.group_derivatives(scores, labels, out);
      };
    } else {
      derive_ = [loss](const Chunk& chunk) { derive_chunk(loss, chunk); };
    }
    if constexpr (ScalarLoss<L> && requires { loss.leaf_quantile(); }) {
      const double level = *(leaf_quantile_ = loss.leaf_quantile());
      check_option(level > 0 && level < 1, "the loss's leaf_quantile", "above 0 and below 1",
                   level);
    }
    if constexpr (requires { loss.min_rows_by_hessian(); }) {
      min_rows_by_hessian_ = loss.min_rows_by_hessian();
    }
    if constexpr (requires { loss.max_move(); }) {
      max_move_ = loss.max_move();
      check_option(*max_move_ > 0, "the loss's max_move", "above 0", *max_move_);
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Link link() const { return link_; }
  [[nodiscard]] int outputs() const { return outputs_ * targets_; }
  /// The labels that it takes for each row.
  [[nodiscard]] int targets() const { return targets_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] bool is_for_groups() const { return static_cast<bool>(derive_group_); }
  [[nodiscard]] const std::string& label_rule() const { return label_rule_; }
  [[nodiscard]] std::optional<double> leaf_quantile() const { return leaf_quantile_; }
  [[nodiscard]] std::optional<double> max_move() const { return max_move_; }
  [[nodiscard]] bool min_rows_by_hessian() const { return min_rows_by_hessian_; }

  void set_targets(int targets) { targets_ = targets; }

  /// The labels before the first that it refuses.
  [[nodiscard]] std::size_t count_accepted(Values labels) const { return count_accepted_(labels); }

  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    std::vector<double> scores;
    for (std::size_t column = 0; column < targets.columns; ++column) {
      for (const double score : start_scores_(targets.column(column))) scores.push_back(score);
    }
    return scores;
  }

  /// The chunk holds the first target's labels, and each next one's lie `label_stride` further on.
  void derive(Chunk chunk, std::size_t label_stride) const {
    derive_(chunk);
    for (int target = 1; target < targets_; ++target) {
      chunk.scores += chunk.score_stride;
      chunk.labels = {chunk.labels.data() + label_stride, chunk.labels.size()};
      chunk.out += chunk.stride;
      derive_(chunk);
    }
  }

  void derive_group(Values scores, Values labels, std::span<Derivatives> out) const {
    derive_group_(scores, labels, out);
  }

 private:
  std::string name_;
  Link link_;
  int outputs_;  // for each target
  int targets_ = 1;
  std::string label_rule_;
  Metric metric_;
  std::optional<double> leaf_quantile_;
  std::optional<double> max_move_;
  bool min_rows_by_hessian_ = false;
  std::function<std::vector<double>(const Targets&)> start_scores_;
  std::function<std::size_t(Values)> count_accepted_;
  std::function<void(const Chunk&)> derive_;
  std::function<void(Values, Values, std::span<Derivatives>)> derive_group_;
};

}  // namespace spinney::detail
