#pragma once

// The built-in losses and metrics by name, for programs that choose them as they run:
//
//     AnyLoss loss = make_loss(loss_kind("tweedie"), {.tweedie_power = 1.2});

#include <optional>
#include <string_view>

#include "spinney/base/linkage.hpp"
#include "spinney/forest/origin.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney {

/// Each is for the loss or the metric of its name. One that is not given takes its default.
struct LossParameters {
  std::optional<double> quantile = {};
  std::optional<double> huber_delta = {};
  std::optional<double> tweedie_power = {};
  std::optional<int> rank_top = {};
  bool linear_relevance = false;

  /// Takes the parameter that a model notes. False if the loss needs one and the model lacks it.
  bool adopt(const NamedLoss& loss) {
    const std::optional<double> given = loss.parameter;
    if (loss.kind == LossKind::quantile) return (quantile = given).has_value();
    if (loss.kind == LossKind::huber) return (huber_delta = given).has_value();
    if (loss.kind == LossKind::tweedie) return (tweedie_power = given).has_value();
    if (loss.kind == LossKind::lambda_mart && given >= 1 && given < 1e9)
      rank_top = static_cast<int>(*given);
    return true;
  }
};

/// `classes` is for softmax and one-against-all.
AnyLoss make_loss(LossKind kind, const LossParameters& parameters = {}, int classes = 0);

/// Of `metric_names`, where K is a whole number; nothing for any other name.
std::optional<Metric> make_metric(std::string_view name, const LossParameters& parameters = {});

inline constexpr std::string_view metric_names =
    "rmse mae pinball huber poisson gamma tweedie log-loss accuracy auc average-precision ndcg[@K] "
    "map[@K]";

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/loss/catalogue.ipp"
#endif
