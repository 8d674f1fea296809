#pragma once

#include <span>
#include <string>

#include "spinney/loss/concepts.hpp"

namespace spinney {

/// Stands in for the loss of a `Booster` whose caller computes g and h for every step. Scores start
/// at 0, and any labels will do.
class OwnGradients {
 public:
  explicit OwnGradients(int outputs = 1, Link link = Link::identity)
      : outputs_(outputs), link_(link) {}

  [[nodiscard]] int outputs() const { return outputs_; }
  [[nodiscard]] Link link() const { return link_; }

  [[nodiscard]] double value(std::span<const double> /*scores*/, double /*label*/) const {
    detail::fail(ErrorCode::invalid_option, "OwnGradients has no value; name the metrics");
  }

  void derivatives(std::span<const double> /*scores*/, double /*label*/,
                   std::span<Derivatives> /*out*/) const {
    detail::fail(ErrorCode::invalid_option, "with OwnGradients, call step(gradients, hessians)");
  }

 private:
  int outputs_;
  Link link_;
};

}  // namespace spinney
