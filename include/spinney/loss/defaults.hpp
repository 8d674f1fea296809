#pragma once

// The optional members of a loss, with their defaults.

#include <span>
#include <string>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/loss/concepts.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney::detail {

template <Loss L>
int outputs_of(const L& loss) {
  if constexpr (VectorLoss<L>) {
    return loss.outputs();
  } else {
    return 1;
  }
}

template <PointLoss L>
double value_of(const L& loss, std::span<const double> scores, double label) {
  if constexpr (ScalarLoss<L>) {
    return loss.value(scores[0], label);
  } else {
    return loss.value(scores, label);
  }
}

/// The mean of a loss's own value.
template <PointLoss L>
struct MeanLoss {
  static constexpr std::string_view name = "loss";
  static constexpr bool higher_is_better = false;
  static constexpr bool reads_raw_scores = true;

  L loss;

  [[nodiscard]] double of_row(std::span<const double> scores, double label) const {
    return value_of(loss, scores, label);
  }

  [[nodiscard]] double finish(double mean) const { return mean; }
};

template <SpanLoss L>
struct MeanSpanLoss : MeanError {
  static constexpr std::string_view name = "loss";
  static constexpr bool reads_raw_scores = true;

  L loss;

  [[nodiscard]] int targets() const { return loss.targets(); }
  [[nodiscard]] double of_row(std::span<const double> score, std::span<const double> labels) const {
    return loss.value(score[0], labels);
  }
};

template <Loss L>
auto metric_of(const L& loss) {
  if constexpr (requires { loss.metric(); }) {
    return loss.metric();
  } else if constexpr (SpanLoss<L>) {
    return MeanSpanLoss<L>{{}, loss};
  } else {
    return MeanLoss<L>{loss};
  }
}

template <Loss L>
std::string name_of(const L& loss) {
  if constexpr (requires { std::string(loss.name()); }) {
    return std::string(loss.name());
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

/// `label` is a number, or the span of a loss that takes one.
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
