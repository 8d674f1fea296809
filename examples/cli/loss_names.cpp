#include "cli/loss_names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <spinney/explain/audit/model_loss.hpp>
#include <spinney/loss/lambda_mart.hpp>
#include <spinney/loss/one_against_all.hpp>
#include <spinney/loss/quantile.hpp>
#include <spinney/metric/accuracy.hpp>
#include <spinney/metric/auc.hpp>

#include "cli/cells.hpp"

namespace cli {
namespace {

using spinney::detail::take_until;

spinney::Relevance relevance_of(const LossArguments& arguments) {
  return arguments.linear_relevance ? spinney::Relevance::linear : spinney::Relevance::exponential;
}

/// Takes the loss that the model names, and its parameter unless a flag gives another.
void follow_model(LossArguments& arguments, const spinney::Forest& start) {
  std::string_view rest = spinney::detail::loss_name_of(start);
  const std::string noted(take_until(rest, ' '));
  if (noted.empty()) return;
  const std::optional<std::string> name = known_loss(noted);
  const std::optional<double> parameter = rest.empty() ? std::nullopt : parse_number(rest, false);
  const bool needs_parameter = name == "quantile" || name == "huber" || name == "tweedie";
  if (!name || (needs_parameter && !parameter)) {
    throw Refusal("the model's loss is " + in_quotes(noted) +
                  "; give --loss, and its parameter, for the new rounds");
  }
  arguments.name = *name;
  if (name == "quantile") arguments.quantile = parameter;
  if (name == "huber") arguments.huber_delta = parameter;
  if (name == "tweedie") arguments.tweedie_power = parameter;
  if (name == "lambdamart" && parameter >= 1 && parameter < 1e9) {
    arguments.rank_top = static_cast<int>(*parameter);
  }
}

}  // namespace

std::optional<std::string> known_loss(const std::string& name) {
  constexpr std::array<std::string_view, 12> synonyms{
      "l2 squared_error regression mse reg:squarederror",
      "l1 absolute_error regression_l1 mae reg:absoluteerror",
      "quantile reg:quantileerror",
      "huber",
      "poisson count:poisson",
      "gamma reg:gamma",
      "tweedie reg:tweedie",
      "binary binary_log_loss binary:logistic",
      "cross-entropy cross_entropy xentropy reg:logistic",
      "softmax multiclass multi:softprob multi:softmax",
      "one-against-all one_against_all one-vs-all ova multiclassova",
      "lambdamart lambda_mart lambdarank rank:ndcg"};
  for (const std::string_view line : synonyms) {
    const std::vector<std::string_view> words = spinney::detail::words_of(line);
    if (std::ranges::count(words, name) > 0) return std::string(words[0]);
  }
  return {};
}

LossArguments completed(LossArguments arguments, const spinney::Forest* start) {
  if (!arguments.name.empty()) {
    const std::optional<std::string> name = known_loss(arguments.name);
    if (!name) throw Refusal("--loss " + in_quotes(arguments.name) + " is unknown; see --help");
    arguments.name = *name;
  }
  const auto imply = [&](bool given, const std::string& flag, const std::string& loss) {
    if (!given) return;
    if (arguments.name.empty()) arguments.name = loss;
    const auto uses = [&](const std::string& metric) {
      return metric == (loss == "quantile" ? "pinball" : loss);
    };
    if (arguments.name == loss || std::ranges::any_of(arguments.metrics, uses)) return;
    throw Refusal(flag + " is for --loss " + loss + ", not " + arguments.name);
  };
  imply(arguments.quantile.has_value(), "--quantile", "quantile");
  imply(arguments.huber_delta.has_value(), "--huber-delta", "huber");
  imply(arguments.tweedie_power.has_value(), "--tweedie-power", "tweedie");
  imply(arguments.rank_top.has_value(), "--rank-top", "lambdamart");
  if (arguments.name.empty() && start != nullptr) follow_model(arguments, *start);
  return arguments;
}

bool has_classes(const std::string& loss) {
  return loss == "binary" || loss == "softmax" || loss == "one-against-all";
}

spinney::AnyLoss make_loss(const LossArguments& arguments, std::size_t classes) {
  using namespace spinney;
  const std::string& name = arguments.name;
  if (name == "l2") return SquaredError{};
  if (name == "l1") return AbsoluteError{};
  if (name == "quantile") return Quantile{arguments.quantile.value_or(0.5)};
  if (name == "huber") return Huber{arguments.huber_delta.value_or(1)};
  if (name == "poisson") return Poisson{};
  if (name == "gamma") return Gamma{};
  if (name == "tweedie") return Tweedie{arguments.tweedie_power.value_or(1.5)};
  if (name == "binary") return BinaryLogLoss{};
  if (name == "cross-entropy") return CrossEntropy{};
  if (name == "softmax") return Softmax{static_cast<int>(classes)};
  if (name == "one-against-all") return OneAgainstAll{static_cast<int>(classes)};
  return LambdaMart{arguments.rank_top.value_or(LambdaMart{}.top), relevance_of(arguments)};
}

spinney::Metric make_metric(const std::string& name, const LossArguments& arguments) {
  using namespace spinney;
  if (name == "rmse") return Rmse{};
  if (name == "mae") return Mae{};
  if (name == "pinball") return PinballError{arguments.quantile.value_or(0.5)};
  if (name == "huber") return HuberError{arguments.huber_delta.value_or(1)};
  if (name == "poisson") return PoissonDeviance{};
  if (name == "gamma") return GammaDeviance{};
  if (name == "tweedie") return TweedieDeviance{arguments.tweedie_power.value_or(1.5)};
  if (name == "log-loss" || name == "logloss") return LogLoss{};
  if (name == "accuracy") return Accuracy{};
  if (name == "auc") return Auc{};
  if (name == "average-precision") return AveragePrecision{};
  std::string_view after = name;
  const std::string_view kind = take_until(after, '@');
  const double top = kind == name ? 0 : parse_number(after, false).value_or(-1);
  if (detail::is_class(top, 1 << 30)) {
    if (kind == "ndcg") return Ndcg{static_cast<int>(top), relevance_of(arguments)};
    if (kind == "map") return MeanAveragePrecision{static_cast<int>(top)};
  }
  throw Refusal("--metric " + in_quotes(name) + " is unknown; see --help");
}

}  // namespace cli
