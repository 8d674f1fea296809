#pragma once

#include "spinney/loss/aft.hpp"
#include "spinney/loss/catalogue.hpp"
#include "spinney/loss/cox.hpp"
#include "spinney/loss/cross_entropy.hpp"
#include "spinney/loss/huber.hpp"
#include "spinney/loss/lambda_mart.hpp"
#include "spinney/loss/one_against_all.hpp"
#include "spinney/loss/quantile.hpp"
#include "spinney/loss/quantiles.hpp"
#include "spinney/loss/softmax.hpp"
#include "spinney/loss/squared_error.hpp"
#include "spinney/loss/tweedie.hpp"
#include "spinney/metric/accuracy.hpp"
#include "spinney/metric/auc.hpp"
#include "spinney/metric/concordance.hpp"
#include "spinney/metric/f1.hpp"
#include "spinney/metric/r_squared.hpp"

namespace spinney {

namespace detail {

inline LossParameters with_defaults(const LossParameters& given) {
  return {given.quantile.value_or(0.5), given.huber_delta.value_or(HuberError{}.delta()),
          given.tweedie_power.value_or(TweedieDeviance{}.power()),
          given.rank_top.value_or(LambdaMart{}.top), given.linear_relevance};
}

inline Relevance relevance_of(const LossParameters& parameters) {
  return parameters.linear_relevance ? Relevance::linear : Relevance::exponential;
}

inline Aft aft_of(const LossParameters& parameters) {
  const std::string wanted = parameters.aft_distribution.value_or("normal");
  using enum AftDistribution;
  for (const AftDistribution distribution : {normal, logistic, extreme}) {
    if (name(distribution) == wanted) return Aft{distribution, parameters.aft_scale};
  }
  fail(ErrorCode::invalid_option, "the AFT distribution must be normal, logistic or extreme, not ",
       excerpt(wanted));
}

}  // namespace detail

SPINNEY_INLINE AnyLoss make_loss(LossKind kind, const LossParameters& parameters, int classes) {
  const LossParameters p = detail::with_defaults(parameters);
  if (kind == LossKind::squared_error) return SquaredError{};
  if (kind == LossKind::absolute_error) return AbsoluteError{};
  if (kind == LossKind::quantile && !parameters.quantiles.empty())
    return Quantiles(parameters.quantiles);
  if (kind == LossKind::quantile) return Quantile{*p.quantile};
  if (kind == LossKind::huber) return Huber{*p.huber_delta};
  if (kind == LossKind::poisson) return Poisson{};
  if (kind == LossKind::gamma) return Gamma{};
  if (kind == LossKind::tweedie) return Tweedie{*p.tweedie_power};
  if (kind == LossKind::binary_log_loss) return BinaryLogLoss{};
  if (kind == LossKind::cross_entropy) return CrossEntropy{};
  if (kind == LossKind::softmax) return Softmax{classes};
  if (kind == LossKind::one_against_all) return OneAgainstAll{classes};
  if (kind == LossKind::lambda_mart) return LambdaMart{*p.rank_top, detail::relevance_of(p)};
  if (kind == LossKind::aft) return detail::aft_of(parameters);
  if (kind == LossKind::cox) return Cox{};
  detail::fail(ErrorCode::invalid_option, "the loss is none of the built-in ones");
}

SPINNEY_INLINE std::optional<Metric> make_metric(std::string_view name,
                                                 const LossParameters& parameters) {
  const LossParameters p = detail::with_defaults(parameters);
  if (name == "rmse") return Rmse{};
  if (name == "mse") return Mse{};
  if (name == "mae") return Mae{};
  if (name == "pinball" && !parameters.quantiles.empty())
    return MeanPinballError(parameters.quantiles);
  if (name == "pinball") return PinballError{*p.quantile};
  if (name == "huber") return HuberError{*p.huber_delta};
  if (name == "poisson") return PoissonDeviance{};
  if (name == "gamma") return GammaDeviance{};
  if (name == "tweedie") return TweedieDeviance{*p.tweedie_power};
  if (name == "log-loss" || name == "logloss") return LogLoss{};
  if (name == "accuracy") return Accuracy{};
  if (name == "error") return ErrorRate{};
  if (name == "auc") return Auc{};
  if (name == "average-precision") return AveragePrecision{};
  if (name == "r2") return RSquared{};
  if (name == "mape") return Mape{};
  if (name == "f1") return F1{};
  if (name == "coverage") return Coverage{};
  if (name == "width") return IntervalWidth{};
  if (name == "aft") return detail::aft_of(parameters).metric();
  if (name == "cox") return CoxLogLoss{};
  if (name == "concordance")
    return Concordance(parameters.predicts_hazard ? SurvivalScore::hazard : SurvivalScore::time);
  std::string_view after = name;
  const std::string_view kind = detail::take_until(after, '@');
  if (after.starts_with('+')) after.remove_prefix(1);
  const double top = kind == name ? 0 : detail::parsed<double>(after).value_or(-1);
  if (!detail::is_class(top, 1 << 30)) return {};
  if (kind == "ndcg") return Ndcg{static_cast<int>(top), detail::relevance_of(p)};
  if (kind == "map") return MeanAveragePrecision{static_cast<int>(top)};
  return {};
}

}  // namespace spinney
