#pragma once

// The loss that a model was trained on, from what its file says.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "spinney/explain/audit/row_loss.hpp"
#include "spinney/format/text.hpp"
#include "spinney/loss/cross_entropy.hpp"
#include "spinney/loss/huber.hpp"
#include "spinney/loss/squared_error.hpp"
#include "spinney/loss/tweedie.hpp"
#include "spinney/tree/forest.hpp"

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

/// In spinney's, LightGBM's or XGBoost's words; empty if the model does not say.
inline std::string_view loss_name_of(const Forest& forest) {
  for (const char* key : {"loss", "lightgbm_objective", "xgboost_objective"}) {
    if (const auto found = forest.attributes.find(key); found != forest.attributes.end()) {
      return found->second;
    }
  }
  return {};
}

/// A model that does not name its loss is taken to have the usual one for its link.
inline std::optional<RowLoss> loss_of(const Forest& forest) {
  std::string_view words = loss_name_of(forest);
  const std::string_view name = take_until(words, ' ');
  const std::size_t outputs = forest.outputs();
  const auto is = [&](Link link, std::string_view names) {
    return forest.link == link && (name.empty() || std::ranges::count(words_of(names), name) > 0);
  };
  if (outputs > 1 && is(Link::softmax, "softmax multiclass multi:softprob multi:softmax")) {
    RowLoss loss(Softmax{static_cast<int>(outputs)});
    const auto classes = static_cast<double>(outputs);  // XGBoost's h is 2 p (1 - p)
    if (name.starts_with("multi:")) loss.hessian_factor = math::quotient(2 * classes - 2, classes);
    return loss;
  }
  if (outputs > 1) return {};
  if (is(Link::identity, "squared_error regression reg:squarederror reg:linear")) {
    return RowLoss(SquaredError{});
  }
  if (is(Link::sigmoid, "binary_log_loss binary cross_entropy binary:logistic reg:logistic")) {
    return RowLoss(Stretched<CrossEntropy>{{}, forest.link_scale});
  }
  if (name == "poisson" && forest.link == Link::exp) return RowLoss(Poisson{});
  if (name == "gamma" && forest.link == Link::exp) return RowLoss(Gamma{});
  if (words.empty() || !forest.attributes.contains("loss")) return {};
  if (name == "tweedie") return RowLoss(Tweedie{number_in<double>(words, "the Tweedie power")});
  if (name == "huber") return RowLoss(Huber{number_in<double>(words, "the Huber delta")});
  return {};
}

/// Empty for a model that was boosted.
inline std::string why_no_audit(const Forest& forest) {
  if (forest.averaged) return "the audit needs boosted trees, and a random forest's are averaged";
  if (forest.attributes.contains("grown_by"))
    return "the audit needs boosted trees, and this one was grown by impurity";
  if (forest.attributes.contains("offsets"))
    return "the audit replays the scores, and this model was trained with offsets that it lacks";
  return "";
}

inline std::string unknown_loss(const Forest& forest) {
  return concat("the audit does not know the model's loss, ", excerpt(loss_name_of(forest)),
                " with ", forest.outputs(), forest.outputs() == 1 ? " output" : " outputs");
}

}  // namespace spinney::detail
