#include <array>
#include <cmath>
#include <spinney/spinney.hpp>
#include <spinney/xgboost.hpp>

#include "loss/survival_bits.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

constexpr double never = math::infinity;
constexpr std::array distributions{AftDistribution::normal, AftDistribution::logistic,
                                   AftDistribution::extreme};

double chance_of_more(AftDistribution distribution, double z) {
  if (distribution == AftDistribution::normal) return std::erfc(z / std::sqrt(2)) / 2;
  return distribution == AftDistribution::logistic ? 1 / (1 + std::exp(z))
                                                   : std::exp2(-std::exp(z));
}

/// Few distinct times, so that many tie.
struct Cohort {
  explicit Cohort(int rows) : bounds(rows, 2), weights(rows), scores(rows) {
    Random random(rows);
    for (int i = 0; i < rows; ++i) {
      const double time = random.below(8);
      bounds.row(i) << time, random.chance(0.6) ? time : never;
      weights[i] = random.one_of({0.5, 1.0, 3.0});
      scores[i] = random.below(9) * 0.25;
    }
  }

  Eigen::MatrixXd bounds;
  Eigen::VectorXd weights;
  Eigen::VectorXd scores;
};

/// The squared distance to a range.
struct Outside {
  [[nodiscard]] int targets() const { return 2; }
  [[nodiscard]] double value(double score, std::span<const double> range) const {
    return std::pow(derivatives(score, range).gradient, 2) / 2;
  }
  [[nodiscard]] Derivatives derivatives(double score, std::span<const double> range) const {
    return {score - std::clamp(score, range[0], range[1]), 1};
  }
};

}  // namespace

TEST_CASE("the AFT loss is minus the log of the chance of the bounds", "[loss]") {
  for (const AftDistribution distribution : distributions) {
    const Aft loss{distribution, 0.7};
    for (double score = -0.5; score < 5; score += 0.125) {
      CAPTURE(loss.name(), score);
      const auto more = [&](double t) {
        return chance_of_more(distribution, (std::log(t) - score) / 0.7);
      };
      const auto check = [&](double lower, double upper, double chance, double within) {
        CHECK(std::abs(loss.value(score, std::array{lower, upper}) + std::log(chance)) < within);
      };
      check(4, never, more(4), 1e-12);
      check(0, 9, 1 - more(9), 1e-10);
      check(4, 9, more(4) - more(9), 1e-10);
      check(9, 9, (more(9 - 1e-4) - more(9 + 1e-4)) / 2e-4, 1e-6);
      check(9, 9 + 1e-5, more(9) - more(9 + 1e-5), 1e-5);
    }
    CHECK(loss.value(1, std::array{std::exp(1.0), never}) == Approx(std::log(2)).epsilon(1e-14));
  }
}

TEST_CASE("the AFT derivatives match numerical ones, far into both tails", "[loss]") {
  const std::vector<std::array<double, 2>> labels{
      {2, 2}, {2, never}, {0, 2}, {2, 3}, {1e-9, 1e9}, {2, 2.01}, {2, 2 + 1e-9}, {0, never}};
  for (const AftDistribution distribution : distributions) {
    const Aft loss{distribution, 0.5};
    for (const double score :
         {-600., -40., -12., -3., -0.6, 0.3, 0.9, 1.9, 2.9, 3.1, 12., 40., 600.}) {
      for (const auto& bounds : labels) {
        CAPTURE(loss.name(), score, bounds[0], bounds[1]);
        constexpr double step = 1e-4;
        const auto [g, h] = loss.derivatives(score, bounds);
        const double slope = loss.value(score + step, bounds) - loss.value(score - step, bounds);
        const double curve = loss.derivatives(score + step, bounds).gradient -
                             loss.derivatives(score - step, bounds).gradient;
        // The normal distribution is exact. The others cap g, and end a row's step at its bounds.
        const bool is_exact = distribution == AftDistribution::normal;
        const double least_g = is_exact ? -never : -8 / 0.5;
        const double gap =
            std::abs(score - std::clamp(score, std::log(bounds[0]), std::log(bounds[1])));
        const double least_h = is_exact ? 0 : std::abs(g) / (0.5 + gap);
        CHECK(g == Approx(std::max(slope / (2 * step), least_g)).epsilon(1e-6).margin(1e-8));
        CHECK(h == Approx(std::max(curve / (2 * step), least_h)).epsilon(1e-4).margin(1e-6));
      }
    }
  }
}

TEST_CASE("Cox's loss is the partial likelihood, with Efron's ties and weights", "[loss]") {
  const Cohort c(30);
  double events = 0;
  const auto total = [&](int moved, double step) {
    Eigen::ArrayXd scores = c.scores;
    scores[moved] += step;
    double sum = events = 0;
    for (int i = 0; i < 30; ++i) {
      if (c.bounds(i, 1) == never) continue;
      const auto at_risk = (c.bounds.col(0).array() >= c.bounds(i, 0)).cast<double>();
      const Eigen::ArrayXd tied = (c.bounds.col(1).array() == c.bounds(i, 1)).cast<double>();
      const Eigen::ArrayXd seen = at_risk - tied * tied.head(i).sum() / tied.sum();
      const double mean_weight = (tied * c.weights.array()).sum() / tied.sum();
      sum += mean_weight * std::log((seen * c.weights.array() * scores.exp()).sum()) -
             c.weights[i] * scores[i];
      events += c.weights[i];
    }
    return sum;
  };
  const double loss = total(0, 0);
  const Eigen::MatrixXd hazards = c.scores.array().exp();
  CHECK(evaluate(CoxLogLoss{}, hazards, c.bounds, c.weights) ==
        Approx(loss / events).epsilon(1e-12));

  const auto derive = Cox{}.on_rows({{c.bounds.data(), 60}, {c.weights.data(), 30}, {}, 2});
  std::array<Derivatives, 30> out;
  for (const double shift : {0.0, 5000.0, -5000.0}) {
    const Eigen::VectorXd scores = c.scores.array() + shift;
    derive({scores.data(), 30}, out);
    for (int i = 0; i < 30; ++i) {
      const double up = total(i, 1e-3);
      const double down = total(i, -1e-3);
      CHECK(c.weights[i] * out[i].gradient == Approx((up - down) / 2e-3).margin(1e-6));
      CHECK(c.weights[i] * out[i].hessian == Approx((up - 2 * loss + down) / 1e-6).margin(1e-5));
    }
  }
  const Eigen::VectorXd far_apart = c.scores * 3000;
  derive({far_apart.data(), 30}, out);
  double balance = 0;
  for (int i = 0; i < 30; ++i) balance += c.weights[i] * out[i].gradient;
  CHECK(std::abs(balance) < 1e-9);
}

TEST_CASE("the survival losses have the reference bits", "[loss]") {
  CHECK(survival_bits() == reference_survival_bits);
}

TEST_CASE("concordance counts the pairs whose order is known", "[loss]") {
  Cohort c(90);
  for (int i = 0; i < 20; ++i) c.bounds(i, 1) = c.bounds(i, 0) + 1 + i % 3;
  double agreed = 0;
  double pairs = 0;
  for (int i = 0; i < 90; ++i) {
    for (int j = 0; j < 90; ++j) {
      const double end = c.bounds(i, 1);
      if (end > c.bounds(j, 0) || end == c.bounds(j, 1)) continue;
      const double weight = c.weights[i] * c.weights[j];
      pairs += weight;
      agreed += c.scores[i] == c.scores[j] ? weight / 2 : c.scores[i] < c.scores[j] ? weight : 0;
    }
  }
  CHECK(evaluate(Concordance(SurvivalScore::time), c.scores, c.bounds, c.weights) ==
        agreed / pairs);
  CHECK(evaluate(Concordance(SurvivalScore::hazard), -c.scores, c.bounds, c.weights) ==
        agreed / pairs);
}

TEST_CASE("the survival losses recover a median and a hazard ratio through censoring", "[loss]") {
  Random random(5);
  Eigen::VectorXd x(4000), times(4000), events(4000);
  for (int i = 0; i < 4000; ++i) {
    x[i] = i % 2;
    const double time = -std::log2(1 - random.unit() + 1e-9) * (i % 2 == 0 ? 30 : 10) + 1e-6;
    times[i] = std::min(time, 1 + 60 * random.unit());
    events[i] = times[i] == time ? 1 : 0;
  }
  const Eigen::MatrixXd y = survival_labels(times, events);
  const Dataset data(x, y);
  const TrainOptions options{.rounds = 15, .learning_rate = 0.5};
  const Aft weibull{AftDistribution::extreme, 1};
  const Model aft = train(data, weibull, options).model;
  CHECK(aft.predict(x)(0, 0) == Approx(30).epsilon(0.06));
  CHECK(aft.predict(x)(1, 0) == Approx(10).epsilon(0.06));
  const Model cox = train(data, Cox{}, options).model;
  CHECK(cox.predict(x)(1, 0) / cox.predict(x)(0, 0) == Approx(3).epsilon(0.08));
  CHECK(Model::from_bytes(cox.to_bytes(Format::lightgbm)).predict(x).isApprox(cox.predict(x)));

  // An exponential's best constant mean is the total time over the events.
  CHECK(aft.forest().start_scores[0] == Approx(std::log(std::log(2) * times.sum() / events.sum())));
  const GainAudit audit = audit_gain(aft, {x, y}, weibull);
  CHECK(audit.final_loss == Approx(4000 * evaluate(weibull.metric(), aft.predict(x), y)));
  check_error(ErrorCode::invalid_option, {"by itself", "cox"}, [&] {
    return audit_gain(cox, {x, y}, Cox{});
  });
  CHECK(permutation_importance(cox, {x, y}).overall[0].mean > 0.1);
  const CrossValidation cv = cross_validate(data, Cox{}, {.rounds = 2}, random_folds(data, 2),
                                            {{Concordance(SurvivalScore::hazard)}});
  CHECK(cv.history[0].mean.back() == Approx(0.635).margin(0.02));
}

TEST_CASE("Cox's hazard ratio on tied times is that of lifelines", "[loss]") {
  Eigen::VectorXd x(400), years(400), events(400);
  for (int i = 0; i < 400; ++i) {
    x[i] = i % 2;
    const double time = -std::log((i - i % 2 + 1) / 400.0) / (i % 2 == 0 ? 0.5 : 2);
    years[i] = std::min(std::ceil(time), 4.0);
    events[i] = time <= 4 ? 1 : 0;
  }
  const Dataset data(x, survival_labels(years, events));
  const Eigen::MatrixXd hazards = train(data, Cox{}, {.learning_rate = 0.3}).model.predict(x);
  CHECK(hazards(1, 0) / hazards(0, 0) == Approx(3.515912).epsilon(1e-4));
}

TEST_CASE("an AFT scale that is not given is fitted to the spread that the features leave",
          "[loss]") {
  // The times are 90 to 110, censored at 102, and `apart` times that in every other row.
  const auto [distribution, apart] =
      GENERATE(table<int, double>({{0, 1}, {2, 1}, {1, 50}, {2, 50}}));
  Eigen::VectorXd x(200), times(200), events(200);
  for (int i = 0; i < 200; ++i) {
    x[i] = i % 2;
    times[i] = std::min(90 + i % 21, 102) * (i % 2 == 0 ? 1 : apart);
    events[i] = 90 + i % 21 <= 102 ? 1 : 0;
  }
  const Eigen::MatrixXd y = survival_labels(times, events);
  const Dataset data(x, y);
  const Aft loss{distributions.at(distribution)};
  const Fit fit = train(data, loss, {}, Monitor{data});
  const Origin origin = fit.model.origin();
  CAPTURE(origin.own_loss, apart);
  CHECK(fit.model.predict(x)(0, 0) == Approx(100).epsilon(0.02));
  CHECK(fit.model.predict(x)(1, 0) == Approx(100 * apart).epsilon(0.02));

  const double scale = origin.loss().numbers().at(0);
  CHECK((scale > 0.03 && scale < 0.09));
  const AftLogLoss noted(distributions.at(distribution), scale);
  CHECK(fit.history[0].values.back() == Approx(evaluate(noted, fit.model.predict(x), y)));
  CHECK(AnyLoss(loss).fitted_to(origin).name() == origin.own_loss);
  const Dataset later(x.head(50), y.topRows(50), {.start_from = fit.model});
  CHECK(train(later, loss, {.rounds = 1}).model.origin().own_loss == origin.own_loss);
}

TEST_CASE("copies of rows, small weights and threads leave the AFT scale as it is", "[loss]") {
  Random random(3);
  Eigen::MatrixXd X(150, 3);
  Eigen::MatrixXd y(150, 2);
  for (double& x : X.reshaped()) x = random.unit();
  for (int i = 0; i < 150; ++i) y.row(i).setConstant(std::exp(X(i, 0) + 2 * random.unit()));
  const auto scale_of = [](const Dataset& data, int threads = 1) {
    return Booster(data, Aft{}, {}, {threads}).model().origin().loss().numbers().at(0);
  };
  const double scale = scale_of({X, y});
  CHECK(scale == Approx(2 / std::sqrt(12)).epsilon(0.15));
  CHECK(scale_of({X, y}, 3) == scale);
  CHECK(scale_of({X, y, {.weights = Eigen::VectorXd::Constant(150, 0x1p-20)}}) == scale);
  CHECK(scale_of({X.replicate(3, 1).eval(), y.replicate(3, 1).eval()}) ==
        Approx(scale).epsilon(0.15));
}

TEST_CASE("labels that a survival loss cannot take are refused", "[loss]") {
  const auto check = [](const AnyLoss& loss, double lower, double upper, std::string_view cause) {
    const Eigen::Matrix2d y{{1, never}, {lower, upper}};
    check_error(ErrorCode::invalid_data, {cause},
                [&] { return train(Dataset(Eigen::Vector2d(0, 1), y), loss); });
  };
  check(Aft{}, 3, 2, "row 1");
  check(Aft{}, 0, 0, "not (0, 0)");
  check(Aft{}, 2, never, "every time is right-censored");
  check(Aft{}, 2, math::nan, "not finite");
  check(Cox{}, 0, 2, "right-censored, not (0, 2)");
  check(Cox{}, 2, never, "event was seen");
  check(MultiTarget{2}, 2, 2, "not inf");
  const Eigen::Matrix2d event_and_time{{1, 10}, {0, 90}};
  for (const Eigen::Matrix2d& y : {event_and_time, event_and_time.rowwise().reverse().eval()}) {
    for (const AnyLoss& loss : {AnyLoss(Aft{}), AnyLoss(Cox{})}) {
      check_error(ErrorCode::invalid_data, {"survival_labels"},
                  [&] { return train(Dataset(Eigen::Vector2d(0, 1), y), loss); });
    }
  }
  const Dataset plain(Eigen::Vector2d(0, 1), {1, 2});
  check_error(ErrorCode::invalid_data, {"takes 2"}, [&] { return train(plain, Aft{}); });
  check_error(ErrorCode::invalid_data, {"row 1", "0 or 1"}, [] {
    return survival_labels({1, 1}, {1, 2});
  });
  check_error(ErrorCode::invalid_option, {"MultiTarget"}, [] { return MultiTarget{2, Aft{}}; });
}

TEST_CASE("a loss of one's own may take a span of labels", "[loss]") {
  const Eigen::Vector2d x(0, 1);
  const Dataset data(x, Eigen::Matrix2d{{3, never}, {-9, -2}}, {.min_rows_per_bin = 1});
  const Fit fit = train(data, Outside{}, {1, 1, {}, {.min_rows = 1, .l2 = 0}}, Monitor{data});
  CHECK((fit.model.predict(x) == Eigen::Vector2d(3, -2)));
  CHECK(fit.history[0].values == std::vector{0.0});
}

TEST_CASE("XGBoost's AFT model notes its distribution and scale", "[loss]") {
  const Model model = load_any_model(peer_models + "survival_aft-xgboost-3.4.2.json");
  const NamedLoss noted = model.origin().loss();
  LossParameters parameters;
  REQUIRE(parameters.adopt(noted));
  CHECK(make_loss(noted.kind, parameters).name() == "aft normal 1");
}

}  // namespace test
