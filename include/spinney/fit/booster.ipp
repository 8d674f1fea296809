#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "spinney/fit/booster.hpp"
#include "spinney/fit/booster_state.hpp"

namespace spinney {

SPINNEY_CALLS_COLD SPINNEY_INLINE Booster::Booster(const Dataset& data, const AnyLoss& loss,
                                                   const TrainOptions& options,
                                                   const Execution& execution) {
  detail::shards_of(data).together(
      [&] { state_ = std::make_unique<detail::BoosterState>(data, loss, options, execution); });
}

SPINNEY_INLINE Booster::Booster(Booster&& other) noexcept = default;
SPINNEY_INLINE Booster& Booster::operator=(Booster&& other) noexcept = default;
SPINNEY_INLINE Booster::~Booster() = default;

SPINNEY_INLINE void Booster::step() { state_->step(); }

SPINNEY_INLINE void Booster::step(const Numbers& gradients, const Numbers& hessians) {
  state_->step(gradients, hessians);
}

SPINNEY_INLINE const Forest& Booster::forest() const { return state_->forest(); }

SPINNEY_INLINE std::vector<Warning> Booster::warnings() const { return state_->warnings(); }

SPINNEY_INLINE Forest Booster::take_forest() && {
  return std::move(*std::exchange(state_, nullptr)).take_forest();
}

SPINNEY_INLINE Predictions Booster::current_scores() { return state_->scores(); }

SPINNEY_INLINE void Booster::watch(const Dataset& validation, std::vector<Metric> metrics) {
  state_->watch(validation, std::move(metrics));
}

SPINNEY_INLINE std::vector<double> Booster::evaluate() { return state_->evaluate(); }

}  // namespace spinney
