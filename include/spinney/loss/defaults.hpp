#pragma once

// The optional members of a loss, with their defaults.

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/loss/concepts.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney::detail {

template <Loss L>
int outputs_of(const L& loss) {
  if constexpr (VectorLoss<L> || (WholeLoss<L> && requires { loss.outputs(); })) {
    return loss.outputs();
  } else {
    return 1;
  }
}

/// `label` is a number, or the span of a loss that takes one.
template <Loss L, class Label>
double value_of(const L& loss, std::span<const double> scores, Label label) {
  if constexpr (VectorLoss<L> && !ScalarLoss<L>) {
    return loss.value(scores, label);
  } else {
    return loss.value(scores[0], label);
  }
}

/// The mean of a loss's own value.
template <Loss L>
struct MeanLoss : RowMean<false> {
  static constexpr std::string_view name = "loss";
  static constexpr bool reads_raw_scores = true;

  L loss;

  using Labels = std::conditional_t<PointLoss<L>, double, std::span<const double>>;
  [[nodiscard]] double of_row(std::span<const double> scores, Labels labels) const {
    return value_of(loss, scores, labels);
  }
  [[nodiscard]] int targets() const requires(!PointLoss<L>) { return loss.targets(); }
};

template <Loss L>
auto metric_of(const L& loss) {
  if constexpr (requires { loss.metric(); }) {
    return loss.metric();
  } else {
    return MeanLoss<L>{{}, loss};
  }
}

template <Loss L>
std::string name_of(const L& loss) {
  if constexpr (requires { std::string(loss.name()); }) {
    return std::string(loss.name());
  } else if constexpr (requires { std::string(loss.name); }) {
    return std::string(loss.name);
  } else {
    return "custom";
  }
}

template <Loss L>
Link link_of(const L& loss) {
  if constexpr (requires { loss.link(); }) {
    return loss.link();
  } else {
    return Link::identity;
  }
}

template <Loss L>
std::vector<double> start_scores_of(const L& loss, const Targets& targets) {
  if constexpr (requires { loss.start_scores(targets); }) {
    return std::vector<double>{loss.start_scores(targets)};
  } else {
    return std::vector<double>(to_size(outputs_of(loss)));
  }
}

template <Loss L, class Label>
bool accepts_label(const L& loss, Label label) {
  if constexpr (requires { loss.accepts(label); }) {
    return loss.accepts(label);
  } else {
    return true;
  }
}

template <Loss L>
std::string label_rule_of(const L& loss) {
  if constexpr (requires { loss.label_rule(); }) {
    return loss.label_rule();
  } else {
    return "one that the loss accepts";
  }
}

}  // namespace spinney::detail
