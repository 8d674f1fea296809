#include <cmath>
#include <spinney/core/round/fused_gradients.hpp>
#include <spinney/train.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/isas.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("the fused pass gives the loss's g and h, alike on every instruction set", "[core]") {
  const AnyLoss loss = GENERATE(AnyLoss(SquaredError{}), BinaryLogLoss{}, Softmax{5});
  const std::size_t rows = GENERATE(1, 203);
  const bool is_weighted = GENERATE(false, true);
  CAPTURE(loss.name(), rows, is_weighted);
  const auto outputs = static_cast<std::size_t>(loss.outputs());
  const std::size_t stride = detail::output_stride(rows);
  Random random(1);
  std::vector<double> scores(outputs * stride);
  std::vector<double> labels(rows);
  std::vector<double> weights(rows, 1);
  for (double& score : scores) score = random.signed_unit() * random.one_of({0.1, 3.0, 15.0});
  for (double& label : labels) label = random.below(std::max(2, loss.outputs()));
  for (double& weight : weights) weight += is_weighted ? random.unit() : 0;

  std::vector<double> scratch(scores.size());
  std::vector<Derivatives> plain(scores.size());
  detail::erased(loss).derive(
      {scores.data(), stride, labels, rows, Isa::portable, scratch.data(), plain.data(), stride});
  const auto fused_on = [&](Isa isa) {
    std::vector<detail::RowGradient> out(scores.size());
    SPINNEY_KERNEL(isa, fused_gradients)
    ({loss.link(), outputs, rows, stride, scores.data(), labels.data(),
      is_weighted ? weights.data() : nullptr, scratch.data(), out.data()});
    std::vector<float> found;
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (i % stride < rows) found.insert(found.end(), {out[i].gradient, out[i].hessian});
    }
    return found;
  };
  const std::vector<float> found = fused_on(Isa::portable);
  for (const Isa isa : supported_isas()) CHECK((fused_on(isa) == found));

  // A float holds a score of 15 to 5e-7, and softmax takes 1 - p from a rounded p.
  const double share = loss.link() == Link::identity ? 0 : 4e-6;
  const double margin = outputs > 1 ? 5e-7 : 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t row = i / 2 % rows;
    const Derivatives& own = plain[i / 2 / rows * stride + row];
    const auto expected =
        static_cast<float>((i % 2 == 0 ? own.gradient : own.hessian) * weights[row]);
    REQUIRE(std::abs(found[i] - expected) <= share * std::abs(expected) + margin);
  }
}

TEST_CASE("under fast, scores too large for an exponential still train", "[core]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 1);
  const Eigen::VectorXd y = (x.array() > 0.5).cast<double>();
  Eigen::VectorXd offsets = Eigen::VectorXd::Zero(200);
  offsets[0] = -1e6;
  offsets[199] = 1e300;
  const Dataset data(x, y, {.offsets = offsets});
  const auto predicted = [&](bool fast) {
    return train(data, BinaryLogLoss{}, {.rounds = 20, .fast = fast})
        .model.predict(x, {.offsets = 0});
  };
  CHECK((predicted(true) - predicted(false)).cwiseAbs().maxCoeff() < 1e-5);
}

}  // namespace test
