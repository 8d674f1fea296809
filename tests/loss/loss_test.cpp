#include <cmath>
#include <spinney/loss/binary_log_loss.hpp>
#include <spinney/loss/softmax.hpp>
#include <spinney/loss/squared_error.hpp>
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
  const std::vector<double> scores = Softmax{3}.start_scores(targets);
  CHECK(scores[0] == Approx(std::log(0.25)));
  CHECK(scores[1] == Approx(std::log(0.75)));
  CHECK(scores[2] == Approx(std::log(min_probability)));
}

TEST_CASE("softmax needs at least two classes", "[loss]") {
  check_error(ErrorCode::invalid_option, {"classes", "not 1"}, [] { return Softmax{1}; });
}

}  // namespace test
