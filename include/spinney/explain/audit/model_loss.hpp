#pragma once

// Which models the audit recognises, and the loss that it replays them under.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "spinney/loss/catalogue.hpp"
#include "spinney/loss/cross_entropy.hpp"
#include "spinney/loss/softmax.hpp"

namespace spinney::detail {

/// A loss of `scale` times the score, as LightGBM's `sigmoid` option makes.
template <ScalarLoss L>
struct Stretched {
  L loss;
  double scale;

  [[nodiscard]] double value(double score, double label) const {
    return loss.value(math::product(scale, score), label);
  }
  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    const auto [g, h] = loss.derivatives(math::product(scale, score), label);
    return {math::product(scale, g), math::product(math::product(scale, scale), h)};
  }
  [[nodiscard]] bool accepts(double label) const { return accepts_label(loss, label); }
  [[nodiscard]] std::string label_rule() const { return label_rule_of(loss); }
};

/// A model that does not name its loss is taken to have the usual one for its link.
inline NamedLoss named_or_usual_loss(const Forest& forest) {
  NamedLoss loss = origin_of(forest).loss();
  if (!loss.name.empty()) return loss;
  if (forest.link == Link::identity) loss.kind = LossKind::squared_error;
  if (forest.link == Link::sigmoid) loss.kind = LossKind::cross_entropy;
  if (forest.link == Link::softmax) loss.kind = LossKind::softmax;
  return loss;
}

/// Only a loss whose leaves are Newton steps, which is what a gain speaks of.
inline std::optional<AnyLoss> audited_loss(const Forest& forest) {
  const NamedLoss named = named_or_usual_loss(forest);
  const LossKind kind = named.kind;
  LossParameters parameters;
  if (kind == LossKind::other || names_of(kind).link != forest.link || !parameters.adopt(named))
    return {};
  const auto outputs = static_cast<int>(forest.outputs());
  if (kind == LossKind::softmax) return Softmax{outputs};
  if (outputs > 1) return {};
  if (forest.link == Link::sigmoid) return Stretched<CrossEntropy>{{}, forest.link_scale};
  const AnyLoss loss = make_loss(kind, parameters);
  if (loss.is_for_groups() || erased(loss).leaf_quantile) return {};
  return loss;
}

/// The hessian that grew the trees is this many times ours. XGBoost's softmax has h = 2 p (1 - p).
inline double hessian_factor(const Forest& forest) {
  const Origin origin = origin_of(forest);
  if (origin.library != Library::xgboost || !origin.own_loss.empty() ||
      forest.link != Link::softmax)
    return 1;
  const auto classes = static_cast<double>(forest.outputs());
  return math::quotient(2 * classes - 2, classes);
}

/// Empty only for a model that the audit recognises.
inline std::string why_no_audit(const Origin& origin) {
  if (origin.method == Method::boosting) {
    return origin.has_offsets ? "the audit replays the scores, and this model was trained with "
                                "offsets that it lacks"
                              : "";
  }
  if (origin.method == Method::vector_boosting)
    return "the audit needs each output's gains and hessians, and vector leaves hold only their "
           "sums";
  if (origin.method == Method::random_forest)
    return "the audit needs boosted trees, and a random forest's are averaged";
  if (origin.method == Method::impurity)
    return "the audit needs boosted trees, and this one was grown by impurity";
  return "the audit needs trees that were boosted in equal rounds, and does not recognise these";
}

inline std::string unknown_loss(const Forest& forest) {
  return concat("the audit does not know the model's loss, ",
                excerpt(origin_of(forest).loss().name), " with ", forest.outputs(),
                forest.outputs() == 1 ? " output" : " outputs");
}

}  // namespace spinney::detail
