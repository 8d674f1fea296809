#include <cmath>
#include <spinney/loss/binary_log_loss.hpp>
#include <spinney/loss/cross_entropy.hpp>
#include <spinney/loss/huber.hpp>
#include <spinney/loss/multi_target.hpp>
#include <spinney/loss/one_against_all.hpp>
#include <spinney/loss/quantile.hpp>
#include <spinney/loss/softmax.hpp>
#include <spinney/loss/tweedie.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {
namespace {

static_assert(ScalarLoss<SquaredError> && LinkedLoss<BinaryLogLoss> && VectorLoss<Softmax>);
static_assert(!Loss<int>);

/// `value_at(step)` is the loss with one score moved by `step`.
template <class ValueAt>
void check_by_differences(const Derivatives& claimed, double hessian_factor,
                          const ValueAt& value_at) {
  constexpr double step = 1e-3;
  const double slope = (value_at(step) - value_at(-step)) / (2 * step);
  const double curvature = (value_at(step) - 2 * value_at(0) + value_at(-step)) / (step * step);
  CHECK(claimed.gradient == Approx(slope).margin(1e-7).epsilon(0));
  CHECK(claimed.hessian == Approx(hessian_factor * curvature).margin(1e-6).epsilon(0));
}

}  // namespace

TEST_CASE("scalar losses agree with their numerical derivatives", "[loss]") {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const double score = 16 * random.signed_unit();
    const auto check = [score](const auto& loss, double label) {
      check_by_differences(loss.derivatives(score, label), 1,
                           [&](double step) { return loss.value(score + step, label); });
    };
    check(BinaryLogLoss{}, random.below(2));
    check(SquaredError{}, 10 * random.signed_unit());
  }
}

TEST_CASE("the other scalar losses have their slopes, and the curvatures that they state",
          "[loss]") {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const double score = 2 * random.signed_unit();
    const double label = 0.1 + 2 * random.unit();
    const auto check = [&](const auto& loss, double y, double hessian_factor) {
      const Derivatives claimed = loss.derivatives(score, y);
      const auto value_at = [&](double step) { return loss.value(score + step, y); };
      const double curvature = (value_at(1e-3) - 2 * value_at(0) + value_at(-1e-3)) / 1e-6;
      CHECK(claimed.gradient == Approx((value_at(1e-6) - value_at(-1e-6)) / 2e-6).margin(1e-8));
      CHECK(claimed.hessian == Approx(hessian_factor > 0 ? hessian_factor * curvature : 1));
    };
    check(Poisson{}, label, std::exp(0.7));
    check(Gamma{}, label, 1);
    check(Tweedie{1.2}, i % 2 * label, 1);
    check(CrossEntropy{}, random.unit(), 1);
    check(AbsoluteError{}, label - 1, 0);
    check(Quantile{0.8}, label - 1, 0);
    check(Huber{0.5}, label - 1, 0);
  }
}

TEST_CASE("one against all is a binary loss for each class", "[loss]") {
  std::vector<double> scores{0.3, -1, 2};
  std::vector<Derivatives> claimed(3);
  OneAgainstAll{3}.derivatives(scores, 1, claimed);
  for (std::size_t k = 0; k < 3; ++k) {
    check_by_differences(claimed[k], 1, [&](double step) {
      std::vector<double> moved = scores;
      moved[k] += step;
      return OneAgainstAll{3}.value(moved, 1);
    });
  }
}

TEST_CASE("a loss refuses a parameter that is out of range", "[loss]") {
  constexpr auto code = ErrorCode::invalid_option;
  check_error(code, {"quantile level", "not 1"}, [] { return Quantile{1}; });
  check_error(code, {"Huber delta", "not 0"}, [] { return Huber{0}; });
  check_error(code, {"Tweedie power", "not 2"}, [] { return Tweedie{2}; });
  check_error(code, {"targets", "not 0"}, [] { return MultiTarget{0}; });
  check_error(code, {"single score", "softmax"}, [] { return MultiTarget{2, Softmax{3}}; });
}

TEST_CASE("softmax agrees with its numerical derivatives, times K/(K - 1)", "[loss]") {
  const int classes = GENERATE(2, 3, 26);
  const Softmax loss{classes};
  Random random(classes);
  for (int i = 0; i < 20; ++i) {
    std::vector<double> scores(classes);
    for (double& score : scores) score = 8 * random.signed_unit();
    const double label = random.below(classes);
    std::vector<Derivatives> claimed(classes);
    loss.derivatives(scores, label, claimed);
    for (int k = 0; k < classes; ++k) {
      check_by_differences(claimed[k], classes / (classes - 1.0), [&](double step) {
        std::vector<double> moved = scores;
        moved[k] += step;
        return loss.value(moved, label);
      });
    }
  }
}

TEST_CASE("losses stay finite at extreme scores", "[loss]") {
  CHECK(BinaryLogLoss{}.value(-5000, 1) == 5000);
  CHECK(BinaryLogLoss{}.value(5000, 1) == 0);
  CHECK(BinaryLogLoss{}.derivatives(5000, 0).gradient == 1);
  CHECK(Softmax{3}.value(std::vector<double>{4000, -1000, 0}, 1) == 5000);
}

TEST_CASE("start scores follow the weighted labels", "[loss]") {
  const std::vector<double> labels{0, 1, 1, 0};
  const std::vector<double> weights{1, 2, 4, 1};
  const Targets targets{labels, weights};
  CHECK(SquaredError{}.start_scores(targets) == 0.75);
  CHECK(BinaryLogLoss{}.start_scores(targets) == Approx(std::log(3)));
  CHECK(Poisson{}.start_scores(targets) == Approx(std::log(0.75)));
  CHECK(AbsoluteError{}.start_scores(targets) == 1);
  CHECK(Quantile{0.2}.start_scores(targets) == 0);
  CHECK(OneAgainstAll{3}.start_scores(targets)[0] == Approx(-std::log(3)));
  const std::vector<double> scores = Softmax{3}.start_scores(targets);
  CHECK(scores[0] == Approx(std::log(0.25)));
  CHECK(scores[1] == Approx(std::log(0.75)));
  CHECK(scores[2] == Approx(std::log(1e-15)));
}

TEST_CASE("softmax needs at least two classes", "[loss]") {
  check_error(ErrorCode::invalid_option, {"classes", "not 1"}, [] { return Softmax{1}; });
}

}  // namespace test
