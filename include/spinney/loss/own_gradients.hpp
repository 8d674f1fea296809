#pragma once

#include <span>
#include <string>

#include "spinney/loss/concepts.hpp"

namespace spinney {

/// Stands in for the loss of a `Booster` whose caller computes g and h for every step. Scores start
/// at 0, and any labels will do.
struct OwnGradients {
  int output_count = 1;
  Link model_link = Link::identity;

  [[nodiscard]] int outputs() const { return output_count; }
  [[nodiscard]] Link link() const { return model_link; }

  [[nodiscard]] double value(std::span<const double> /*scores*/, double /*label*/) const {
    detail::fail(ErrorCode::invalid_option, "OwnGradients has no value; name the metrics");
  }

  void derivatives(std::span<const double> /*scores*/, double /*label*/,
                   std::span<Derivatives> /*out*/) const {
    detail::fail(ErrorCode::invalid_option, "with OwnGradients, call step(gradients, hessians)");
  }
};

}  // namespace spinney
