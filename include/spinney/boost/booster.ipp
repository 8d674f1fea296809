#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "spinney/boost/booster.hpp"
#include "spinney/boost/boosting.hpp"

namespace spinney {
namespace detail {

inline TrainOptions completed(TrainOptions options, const AnyLoss& loss) {
  check(options);
  auto& by_hessian = options.tree.min_rows_by_hessian;
  by_hessian = by_hessian.value_or(erased(loss).min_rows_by_hessian());
  return options;
}

inline void check_shape(const Numbers& given, std::size_t rows, std::size_t outputs) {
  const std::size_t columns = columns_for(given, rows);
  if (given.span().size() == rows * outputs && (rows == 0 || columns == outputs)) return;
  fail(ErrorCode::invalid_data, "the gradients and hessians must be ", rows,
       " rows of positive weight x ", outputs, " outputs, not ", given.span().size() / columns,
       " x ", columns);
}

}  // namespace detail

SPINNEY_INLINE Booster::Booster(const Dataset& data, const AnyLoss& loss,
                                const TrainOptions& options, const Execution& execution) {
  const detail::Ranks& all = detail::contents_of(data).facts.ranks;
  all.together([&] {
    if (execution.cluster && execution.cluster != detail::contents_of(data).binning->cluster) {
      detail::fail(ErrorCode::invalid_option, "the cluster must be given when the dataset is made");
    }
    TrainOptions complete = detail::completed(options, loss);
    all.require_same(detail::digest_of(complete).add(loss.name(), loss.outputs()).value,
                     "the options or the loss");
    state_ = std::make_unique<detail::Boosting>(data, loss, std::move(complete), execution);
  });
}

SPINNEY_INLINE Booster::Booster(Booster&& other) noexcept = default;
SPINNEY_INLINE Booster& Booster::operator=(Booster&& other) noexcept = default;
SPINNEY_INLINE Booster::~Booster() = default;

SPINNEY_INLINE void Booster::step() {
  detail::Boosting& s = *state_;
  const detail::ErasedLoss& loss = s.objective.loss();
  s.add_round([&] { s.gradients.compute(s.objective, s.scores, s.forest.rounds()); },
              loss.leaf_quantile(), loss.max_move());
}

SPINNEY_INLINE void Booster::step(const Numbers& gradients, const Numbers& hessians) {
  detail::Boosting& s = *state_;
  const auto assign = [&] {
    detail::check_shape(gradients, s.scores.data().rows(), s.forest.outputs());
    detail::check_shape(hessians, s.scores.data().rows(), s.forest.outputs());
    s.gradients.assign(gradients.span(), hessians.span(), s.scores.data(), s.forest.rounds());
  };
  s.add_round(assign, {}, {});
}

SPINNEY_INLINE const Forest& Booster::forest() const { return state_->forest; }

SPINNEY_INLINE Forest Booster::take_forest() && {
  return std::move(std::exchange(state_, nullptr)->forest);
}

SPINNEY_INLINE Predictions Booster::current_scores() {
  detail::Boosting& s = *state_;
  s.scores.catch_up(s.forest);
  return {s.scores.of_output(0), s.scores.data().rows(), s.forest.outputs(), s.scores.stride()};
}

SPINNEY_INLINE void Booster::watch(const Dataset& validation, std::vector<Metric> metrics) {
  detail::Boosting& s = *state_;
  std::optional<detail::Validation> set;
  s.ranks().together([&] {
    if (detail::contents_of(validation).binning != detail::contents_of(s.scores.data()).binning) {
      detail::fail(ErrorCode::invalid_data,
                   "the validation set must be made by the training set's with_rows or subset");
    }
    if (metrics.empty()) metrics.push_back(s.objective.loss().metric());
    detail::Digest names;
    for (const Metric& metric : metrics) names.add(metric.name(), metric.higher_is_better());
    s.ranks().require_same(names.value, "the metrics");
    s.objective.check_rows(validation, "validation");
    set.emplace(validation, std::move(metrics), s.forest.outputs(), s.workers);
    s.watched.reserve(s.watched.size() + 1);
  });
  s.watched.push_back(std::move(*set));
}

SPINNEY_INLINE std::vector<double> Booster::evaluate() {
  std::vector<double> values;
  if (state_->watched.empty()) return values;
  state_->ranks().together([&] {
    for (detail::Validation& set : state_->watched) {
      for (const double value : set.evaluate(state_->forest)) values.push_back(value);
    }
  });
  return values;
}

}  // namespace spinney
