#pragma once

// The built-in losses and metrics by name, for programs that choose them as they run:
//
//     AnyLoss loss = make_loss(loss_kind("tweedie"), {.tweedie_power = 1.2});

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/linkage.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/model/origin.hpp"

namespace spinney {

/// Each is for the loss or the metric of its name. One that is not given takes its default.
struct LossParameters {
  std::optional<double> quantile = {};
  std::optional<double> huber_delta = {};
  std::optional<double> tweedie_power = {};
  std::optional<int> rank_top = {};
  bool linear_relevance = false;
  /// Two or more rising levels, in the place of `quantile`.
  std::vector<double> quantiles = {};
  /// "normal", "logistic" or "extreme".
  std::optional<std::string> aft_distribution = {};
  /// Training fits it if it is not given.
  std::optional<double> aft_scale = {};
  /// For concordance: whether the predictions are hazards, as Cox's are, and not times.
  bool predicts_hazard = false;

  /// Takes the parameter that a model notes. False if the loss needs one and the model lacks it.
  bool adopt(const NamedLoss& loss) {
    const std::optional<double> given = loss.parameter;
    const std::vector<double> numbers = loss.numbers();
    predicts_hazard = loss.kind == LossKind::cox;
    if (loss.kind == LossKind::aft) {
      if (numbers.size() != 1) return false;
      aft_distribution = loss.settings.substr(0, loss.settings.find(' '));
      aft_scale = numbers[0];
    }
    if (loss.kind == LossKind::quantile) {
      quantiles = numbers.size() > 1 ? numbers : std::vector<double>{};
      return (quantile = given).has_value() || !quantiles.empty();
    }
    if (loss.kind == LossKind::huber) return (huber_delta = given).has_value();
    if (loss.kind == LossKind::tweedie) return (tweedie_power = given).has_value();
    if (loss.kind == LossKind::lambda_mart && given >= 1 && given < 1e9)
      rank_top = static_cast<int>(*given);
    return true;
  }
};

/// `classes` is for softmax and one-against-all.
AnyLoss make_loss(LossKind kind, const LossParameters& parameters = {}, int classes = 0);

/// The name is one of `metric_names`, where K is a whole number. Any other gives nothing.
std::optional<Metric> make_metric(std::string_view name, const LossParameters& parameters = {});

inline constexpr std::string_view metric_names =
    "rmse mse mae pinball huber poisson gamma tweedie log-loss accuracy error auc "
    "average-precision ndcg[@K] map[@K] r2 mape f1 coverage width aft cox concordance";

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/loss/catalogue.ipp"
#endif
