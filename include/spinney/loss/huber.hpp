#pragma once

#include <algorithm>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/absolute_error.hpp"

namespace spinney {

/// Squared error within `delta` of the label, and absolute error beyond, so g is F - y held within
/// +-delta. h is 1, the bound on the true curvature, so a Newton step moves by at most
/// `delta`; a leaf whose labels lie further off is moved towards their median instead.
class Huber {
 public:
  explicit Huber(double delta = 1) : error_(delta) {}

  [[nodiscard]] std::string name() const { return detail::concat("huber ", error_.delta()); }

  [[nodiscard]] double value(double score, double label) const {
    return error_.of_row({&score, 1}, label);
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return {std::min(std::max(score - label, -error_.delta()), error_.delta()), 1};
  }

  /// The best constant is within `delta` of the median, and the booster goes on to find it.
  [[nodiscard]] double start_scores(const Targets& targets) const { return targets.quantile(0.5); }
  [[nodiscard]] double linear_beyond() const { return error_.delta(); }
  [[nodiscard]] HuberError metric() const { return error_; }

 private:
  HuberError error_;
};

}  // namespace spinney
