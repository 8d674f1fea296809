#include <algorithm>
#include <cmath>
#include <spinney/base/math/exact_sum.hpp>
#include <spinney/base/math/quantile.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("an exact sum loses nothing, in any order and in any parts", "[base]") {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const double kept = std::ldexp(random.signed_unit() / 3, random.below(2000) - 1040);
    std::vector<double> terms{kept};
    for (int i = 0; i < 30; ++i) {
      const double x = std::ldexp(random.signed_unit() / 7, random.below(2090) - 1070);
      terms.insert(terms.begin() + random.below(static_cast<int>(terms.size())), x);
      terms.insert(terms.begin() + random.below(static_cast<int>(terms.size())), -x);
    }
    std::vector<detail::ExactSum> parts(2);
    for (const double term : terms) parts[random.below(2)].add(term);
    parts[0].merge(parts[1]);
    REQUIRE(parts[0].value() == kept);
  }
  detail::ExactSum sum;
  for (int i = 0; i < 4; ++i) sum.add(1e308);
  CHECK(sum.value() == math::infinity);
  sum.add(math::nan);
  CHECK(math::is_nan(sum.value()));
}

TEST_CASE("the weighted quantile is the one that sorting finds", "[base]") {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<detail::WeightedValue> items(1 + random.below(random.one_of({4, 300})));
    const bool ties = random.chance(0.5);
    double total = 0;
    for (auto& [value, weight] : items) {
      value = ties ? random.below(5) - 2 : std::ldexp(random.signed_unit(), random.below(20));
      total += weight = random.one_of({0.25, 1.0, 1.0, 3.0});
    }
    const double level = random.one_of({0.01, 0.25, 0.5, 0.9});
    std::vector<detail::WeightedValue> sorted = items;
    std::ranges::sort(sorted, {}, &detail::WeightedValue::value);
    std::size_t i = 0;
    double running = sorted[0].weight;
    while (running < level * total) running += sorted[++i].weight;
    const double next = sorted[running == level * total ? i + 1 : i].value;
    REQUIRE(detail::weighted_quantile(items, level) == (sorted[i].value + next) / 2);
  }
}

}  // namespace test
