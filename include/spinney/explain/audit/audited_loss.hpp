#pragma once

// Which models the audit recognises, and the loss that it replays them under.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "spinney/explain/model_loss.hpp"
#include "spinney/loss/cross_entropy.hpp"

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

/// The model's own, where each row has it by itself and it is a function of the raw scores.
inline std::optional<AnyLoss> audited_loss(const Forest& forest) {
  std::optional<AnyLoss> loss = own_loss(forest);
  if (!loss || loss->is_for_groups() || loss->link() != forest.link ||
      to_size(loss->outputs()) != forest.outputs())
    return {};
  if (forest.link == Link::sigmoid) return Stretched<CrossEntropy>{{}, forest.link_scale};
  return forest.link_scale == 1 ? loss : std::nullopt;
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
inline std::string why_no_audit(const Forest& forest) {
  const Origin origin = origin_of(forest);
  if (origin.library == Library::catboost)
    return "the audit needs each split's gain and hessians, and CatBoost saves neither";
  const auto lacks_gains = [](const Tree& tree) {
    return tree.width() > 1 && !tree.leaf_ids.empty() && !tree.nodes.empty() &&
           tree.nodes[0].unsplit.hessian == 0;
  };
  if (std::ranges::any_of(forest.trees, lacks_gains))
    return "the audit needs each split's gain and hessians, and XGBoost before 3.2 saves neither "
           "with vector leaves";
  if (origin.method == TrainingMethod::boosting ||
      origin.method == TrainingMethod::vector_boosting || origin.method == TrainingMethod::blend)
    return "";
  if (origin.method == TrainingMethod::random_forest)
    return "the audit needs boosted trees, and a random forest's are averaged";
  if (origin.method == TrainingMethod::impurity)
    return "the audit needs boosted trees, and this one was grown by impurity";
  return "the audit needs trees that were boosted in equal rounds, and does not recognise these";
}

inline constexpr std::string_view audit_needs_offsets =
    "the model was trained with offsets, and the audit needs the rows' offsets to replay it";

/// Why there is no `audited_loss`.
inline std::string unknown_loss(const Forest& forest) {
  if (is_ranker(forest))
    return "the audit needs a loss that each row has by itself, and this model ranks groups";
  if (forest.interval)
    return "the audit replays raw scores, and a calibrated interval's bounds lie beside those";
  if (is_survival(origin_of(forest).loss().kind))
    return "the audit needs one label a row, and a survival loss takes two bounds on a time";
  if (!own_loss(forest)) {
    return concat("the model's loss, ", excerpt(origin_of(forest).loss().name), ", ",
                  why_no_loss(forest));
  }
  return concat("the audit does not know the model's loss, ",
                excerpt(origin_of(forest).loss().name), " with ", forest.outputs(),
                forest.outputs() == 1 ? " output" : " outputs");
}

}  // namespace spinney::detail
