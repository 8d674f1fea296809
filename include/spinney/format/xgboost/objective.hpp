#pragma once

// What XGBoost's objectives mean: the link, and how base_score becomes a start score.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/core/link.hpp"
#include "spinney/format/text.hpp"

namespace spinney::detail::xgboost {

/// Major, minor and patch.
using Version = std::vector<std::int64_t>;

inline Link link_of(std::string_view objective, const Version& version, std::size_t outputs) {
  const auto is_one_of = [&](std::string_view names) {
    return std::ranges::count(words_of(names), objective) > 0;
  };
  if (is_one_of("reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror "
                "reg:absoluteerror rank:pairwise rank:ndcg rank:map binary:logitraw")) {
    return Link::identity;
  }
  if (is_one_of("binary:logistic reg:logistic")) return Link::sigmoid;
  if (is_one_of("count:poisson reg:gamma reg:tweedie survival:cox survival:aft")) return Link::exp;
  if (is_one_of("multi:softprob multi:softmax")) return Link::softmax;
  if (objective == "binary:hinge") return Link::step;
  if (objective == "reg:expectileerror") return outputs > 1 ? Link::rising : Link::identity;
  if (objective == "reg:quantileerror") {
    return outputs > 1 && version >= Version{3, 4} ? Link::sorted : Link::identity;
  }
  fail(ErrorCode::invalid_model, "the objective ", excerpt(objective), " is not supported");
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
