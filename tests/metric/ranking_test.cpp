#include <algorithm>
#include <cmath>
#include <numeric>
#include <spinney/metric/evaluate.hpp>
#include <spinney/metric/ranking.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("NDCG and MAP match sums done by hand", "[metric]") {
  const Eigen::Vector4d scores{4, 3, 2, 1};
  const Numbers labels{0, 2, 0, 1};
  const double ideal = 3 + 1 / std::log2(3);
  CHECK(evaluate(Ndcg{}, scores, labels, {}, {4}) ==
        Approx((3 / std::log2(3) + 1 / std::log2(5)) / ideal));
  CHECK(evaluate(Ndcg{2}, scores, labels, {}, {4}) == Approx(3 / std::log2(3) / ideal));
  CHECK(evaluate(Ndcg{2, Relevance::linear}, scores, labels, {}, {4}) ==
        Approx(2 / std::log2(3) / (ideal - 1)));
  CHECK(evaluate(MeanAveragePrecision{}, scores, labels, {}, {4}) == 0.5);
  CHECK(evaluate(MeanAveragePrecision{3}, scores, labels, {}, {4}) == 0.25);
  CHECK(evaluate(Ndcg{1}, scores, {1, 0, 0, 1}, {3, 3, 1, 1}, {2, 2}) == 0.75);
  CHECK(Ndcg{5}.name == "NDCG@5");
}

TEST_CASE("tied scores count as the mean over all their orders", "[metric]") {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<double> scores(6);
    std::vector<double> labels(6);
    for (double& score : scores) score = random.below(3);
    for (double& label : labels) label = random.one_of({0, 0, 1, 3});
    const auto check = [&](const auto& metric) {
      std::vector<double> nudges{0, 0.1, 0.2, 0.3, 0.4, 0.5};
      double mean = 0;
      do {
        std::vector<double> untied = scores;
        for (std::size_t i = 0; i < 6; ++i) untied[i] += nudges[i];
        mean += metric.of_group(untied, labels) / 720;
      } while (std::next_permutation(nudges.begin(), nudges.end()));
      CHECK(metric.of_group(scores, labels) == Approx(mean).epsilon(1e-12));
    };
    const int top = random.below(5);
    check(Ndcg{top});
    check(MeanAveragePrecision{top});
  }
}

TEST_CASE("NDCG stays from 0 to 1, and a group with nothing to order scores 1", "[metric]") {
  const Eigen::Vector4d scores{1, 2, 3, 4};
  CHECK(evaluate(Ndcg{}, scores, {30, 31, 60, 255}, {}, {4}) == 1);
  CHECK(evaluate(Ndcg{}, scores, {60, 31, 30, 0}, {}, {4}) == Approx(1 / std::log2(5)));
  for (const Metric& metric : std::vector<Metric>{Ndcg{3}, MeanAveragePrecision{3}}) {
    CHECK(evaluate(metric, scores, {0, 0, 0, 0}, {}, {4}) == 1);
    CHECK(evaluate(metric, scores, {0, 5, 1, 0}, {}, {1, 1, 1, 1}) == 1);
  }
}

TEST_CASE("bad groups and relevances are refused", "[metric]") {
  const Eigen::Vector3d scores{1, 2, 3};
  const auto check = [&](const Numbers& labels, const Numbers& sizes,
                         std::initializer_list<std::string_view> parts) {
    check_error(ErrorCode::invalid_data, parts,
                [&] { return evaluate(Ndcg{}, scores, labels, {}, sizes); });
  };
  check({0, 1, 2}, {}, {"NDCG needs group sizes"});
  check({0, 1, 2}, {2, 2}, {"add up to 4", "3 rows"});
  check({0, 1, 2}, {3, 0}, {"group 1", "not 0"});
  check({0, 1, 2}, {1.5, 1.5}, {"group 0", "1.5"});
  check({0, -1, 2}, {3}, {"row 1", "label -1"});
  check({0, 1, 256}, {3}, {"row 2", "label 256"});
  CHECK(group_sizes(std::vector<std::string>{"b", "b", "a"}) == std::vector<std::size_t>{2, 1});
  check_error(ErrorCode::invalid_data, {"row 3", "group 7 comes back"}, [] {
    return group_sizes(Eigen::Vector4i{7, 7, 2, 7});
  });
}

}  // namespace test
