#pragma once

// What XGBoost's objectives mean: the link, and how base_score becomes a start score.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/model/loss_names.hpp"

namespace spinney::detail::xgboost {

/// Major, minor and patch.
using Version = std::vector<std::int64_t>;

inline Link link_of(std::string_view objective, const Version& version, std::size_t outputs) {
  if (outputs > 1 && objective == "reg:expectileerror") return Link::rising;
  if (outputs > 1 && objective == "reg:quantileerror" && version >= Version{3, 4})
    return Link::sorted;
  return link_of_objective(Library::xgboost, objective);
}

/// Where XGBoost's float arithmetic loses digits, this loses the same ones.
inline std::vector<double> start_scores(std::string_view objective, Link link,
                                        const Version& version, std::vector<float> base) {
  constexpr float least = 1e-6F;
  const bool as_odds =
      link == Link::sigmoid || (objective == "binary:logitraw" && version <= Version{1, 3, 0});
  std::vector<double> scores(base.begin(), base.end());
  for (std::size_t k = 0; k < base.size(); ++k) {
    if (as_odds) {
      const float p = version >= Version{3, 2} ? std::clamp(base[k], least, 1 - least) : base[k];
      scores[k] = -math::log(static_cast<float>(math::quotient(1, p)) - 1);
    } else if (link == Link::exp) {
      scores[k] = math::log(base[k]);
    } else if (link == Link::rising && k > 0) {
      const double gap = std::max(base[k] - base[k - 1] - least, least);
      scores[k] = gap + math::log(1 - math::exp(-gap));
    }
  }
  return scores;
}

}  // namespace spinney::detail::xgboost
