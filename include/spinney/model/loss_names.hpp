#pragma once

// What each library calls each loss. This is the one table of those names.

#include <array>
#include <string_view>

#include "spinney/base/text.hpp"
#include "spinney/model/link.hpp"

namespace spinney {

/// The built-in losses. `other` is a user's own, or one that only another library has.
enum class LossKind {
  other,
  squared_error,
  absolute_error,
  quantile,
  huber,
  poisson,
  gamma,
  tweedie,
  binary_log_loss,
  cross_entropy,
  softmax,
  one_against_all,
  lambda_mart,
  aft,
  cox
};

enum class Library { spinney, lightgbm, xgboost, catboost };

namespace detail {

struct LossNames {
  LossKind kind;
  Link link;
  /// Words, by `Library`. The first of spinney's is the short name, and the rest mean the same.
  std::array<std::string_view, 4> words;

  [[nodiscard]] std::string_view of(Library library) const {
    return words.at(static_cast<std::size_t>(library));
  }
  [[nodiscard]] bool has(Library library, std::string_view name) const {
    for (std::string_view names = of(library); !names.empty();) {
      if (take_until(names, ' ') == name) return true;
    }
    return false;
  }
};

// clang-format off
inline constexpr auto loss_names = std::to_array<LossNames>({
    {LossKind::squared_error, Link::identity,
     {"l2 squared_error mse", "regression", "reg:squarederror reg:linear",
      "RMSE MultiRMSE"}},
    {LossKind::absolute_error, Link::identity,
     {"l1 absolute_error mae", "regression_l1", "reg:absoluteerror", "MAE"}},
    {LossKind::quantile, Link::identity,
     {"quantile", "quantile", "reg:quantileerror", "Quantile MultiQuantile"}},
    {LossKind::huber, Link::identity, {"huber", "huber", "", "Huber"}},
    {LossKind::poisson, Link::exp, {"poisson", "poisson", "count:poisson", "Poisson"}},
    {LossKind::gamma, Link::exp, {"gamma", "gamma", "reg:gamma"}},
    {LossKind::tweedie, Link::exp, {"tweedie", "tweedie", "reg:tweedie", "Tweedie"}},
    {LossKind::binary_log_loss, Link::sigmoid,
     {"binary binary_log_loss", "binary", "binary:logistic", "Logloss"}},
    {LossKind::cross_entropy, Link::sigmoid,
     {"cross-entropy cross_entropy xentropy", "cross_entropy", "reg:logistic", "CrossEntropy"}},
    {LossKind::softmax, Link::softmax,
     {"softmax", "multiclass", "multi:softprob multi:softmax", "MultiClass"}},
    {LossKind::one_against_all, Link::one_against_all,
     {"one-against-all one_against_all one-vs-all ova", "multiclassova", "", "MultiClassOneVsAll"}},
    {LossKind::lambda_mart, Link::identity,
     {"lambdamart lambda_mart", "lambdarank", "rank:ndcg", "LambdaMart"}},
    {LossKind::aft, Link::exp, {"aft", "", "survival:aft"}},
    {LossKind::cox, Link::exp, {"cox", "", "survival:cox"}},
    {LossKind::other, Link::identity,
     {"", "fair mape rank_xendcg custom",
      "reg:squaredlogerror reg:pseudohubererror reg:expectileerror rank:pairwise rank:map "
      "binary:logitraw",
      "MAPE RMSPE Lq Expectile LogCosh LogLinQuantile MultiRMSEWithMissingValues Cox "
      "SurvivalAft QueryCrossEntropy Combination UserPerObjMetric UserQuerywiseMetric "
      "YetiRank YetiRankPairwise PairLogit PairLogitPairwise QueryRMSE QuerySoftMax GroupQuantile "
      "StochasticRank StochasticFilter PythonUserDefinedPerObject PythonUserDefinedMultiTarget"}},
    {LossKind::other, Link::sigmoid, {"", "xentropy", "", "MultiLogloss MultiCrossEntropy Focal"}},
    {LossKind::other, Link::mean_and_variance, {"", "", "", "RMSEWithUncertainty"}},
    {LossKind::other, Link::softplus, {"", "cross_entropy_lambda xentlambda", ""}},
    {LossKind::other, Link::step, {"", "", "binary:hinge"}},
});
// clang-format on

/// The link of an objective in that library's model file.
[[gnu::cold]] inline Link link_of_objective(Library library, std::string_view objective) {
  for (const LossNames& names : loss_names) {
    if (names.has(library, objective)) return names.link;
  }
  fail(ErrorCode::invalid_model, "the objective ", excerpt(objective), " is not supported");
}

/// The kind must not be `other`.
inline const LossNames& names_of(LossKind kind) {
  const LossNames* names = loss_names.data();
  while (names->kind != kind) ++names;
  return *names;
}

}  // namespace detail

/// The name may be spinney's, LightGBM's, XGBoost's or CatBoost's.
[[gnu::cold]] inline LossKind loss_kind(std::string_view name) {
  for (const detail::LossNames& names : detail::loss_names) {
    for (const Library library :
         {Library::spinney, Library::lightgbm, Library::xgboost, Library::catboost}) {
      if (names.has(library, name)) return names.kind;
    }
  }
  return LossKind::other;
}

/// The name is spelt as the library's makers spell it.
constexpr std::string_view name(Library library) {
  constexpr std::array names{"spinney", "LightGBM", "XGBoost", "CatBoost"};
  return names.at(static_cast<std::size_t>(library));
}

/// The short name, such as "l2".
inline std::string_view name(LossKind kind) {
  std::string_view words = detail::names_of(kind).of(Library::spinney);
  return kind == LossKind::other ? "other" : detail::take_until(words, ' ');
}

/// Whether its labels are classes.
constexpr bool has_classes(LossKind kind) {
  return kind == LossKind::binary_log_loss || kind == LossKind::softmax ||
         kind == LossKind::one_against_all;
}

/// Whether its labels are the two bounds on a time.
constexpr bool is_survival(LossKind kind) { return kind == LossKind::aft || kind == LossKind::cox; }

}  // namespace spinney
