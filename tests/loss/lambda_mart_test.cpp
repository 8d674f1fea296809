#include <cmath>
#include <spinney/loss/lambda_mart.hpp>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("a pair pulls by the change in NDCG if its rows swapped", "[loss]") {
  Random random(GENERATE(range(0, 10)));
  std::vector<double> scores(8);
  std::vector<double> labels(8);
  for (double& score : scores) score = random.one_of({4, 4, 4, 3000}) * random.signed_unit();
  for (double& label : labels) label = random.below(4);
  std::vector<Derivatives> plain(8);
  for (std::size_t i = 0; i < 8; ++i) {
    for (std::size_t j = 0; j < 8; ++j) {
      if (labels[i] <= labels[j]) continue;
      std::vector<double> swapped = scores;
      std::swap(swapped[i], swapped[j]);
      const double change =
          std::abs(Ndcg{}.of_group(swapped, labels) - Ndcg{}.of_group(scores, labels));
      const double p = 1 / (1 + std::exp(scores[i] - scores[j]));
      plain[i].gradient -= change * p;
      plain[j].gradient += change * p;
      for (const std::size_t row : {i, j}) plain[row].hessian += change * p * (1 - p);
    }
  }
  std::vector<Derivatives> claimed(8);
  LambdaMart{.normalise = false}.group_derivatives(scores, labels, claimed);
  for (std::size_t i = 0; i < 8; ++i) {
    CHECK(claimed[i].gradient == Approx(plain[i].gradient).margin(1e-14));
    CHECK(claimed[i].hessian == Approx(plain[i].hessian).margin(1e-14));
  }
}

TEST_CASE("pairs below the top ranks do not count, and a group's pull is damped", "[loss]") {
  std::vector<Derivatives> out(3);
  LambdaMart{.top = 1}.group_derivatives(std::vector<double>{3, 2, 1}, std::vector<double>{1, 0, 1},
                                         out);
  CHECK(out[2].gradient == 0);
  const double pull = (1 - 1 / std::log2(3)) / 1.01 / (1 + std::exp(1));
  CHECK(out[1].gradient == Approx(std::log2(1 + 2 * pull) / 2));
}

}  // namespace test
