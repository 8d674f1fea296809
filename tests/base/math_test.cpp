#include <cmath>
#include <limits>
#include <spinney/model/link.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/isas.hpp"
#include "support/random.hpp"

namespace test {
namespace {

double ulps_off(double value, long double exact) {
  const auto nearest = std::abs(static_cast<double>(exact));
  return static_cast<double>(std::abs(value - exact)) /
         (std::nextafter(nearest, math::infinity) - nearest);
}

}  // namespace

TEST_CASE("exp and log are as accurate as they claim", "[base]") {
  Random random(1);
  double worst_exp = 0;
  double worst_log = 0;
  for (int i = 0; i < 200'000; ++i) {
    const double x =
        random.signed_unit() * random.one_of({1e-9, 1.0, 30.0, 1399.0}) + random.unit() * 1e-12;
    worst_exp = std::max(worst_exp, ulps_off(math::exp(x), std::exp(static_cast<long double>(x))));
    const double y = std::exp(x);
    if (y != 1)
      worst_log =
          std::max(worst_log, ulps_off(math::log(y), std::log(static_cast<long double>(y))));
  }
  CHECK(worst_exp <= 4);
  CHECK(worst_log <= 2);
}

TEST_CASE("the functions are right at their limits", "[base]") {
  CHECK(math::exp(0) == 1);
  CHECK(math::exp(-math::infinity) == 0);
  CHECK(math::exp(710) == math::infinity);
  CHECK(math::is_nan(math::exp(math::nan)));
  CHECK(math::log(1) == 0);
  CHECK(math::log(0) == -math::infinity);
  CHECK(math::log(math::infinity) == math::infinity);
  CHECK(math::is_nan(math::log(-1)));
  CHECK(math::log(std::numeric_limits<double>::denorm_min()) == Approx(-744.44007192138));
  CHECK(math::sigmoid(0) == 0.5);
  CHECK(math::sigmoid(1e300) == 1);
  CHECK(math::sigmoid(-1e300) < 1e-300);
  CHECK(math::softplus(1000) == 1000);
  CHECK(math::softplus(0) == Approx(std::log(2)));
}

TEST_CASE("a product is rounded before the sum that it feeds", "[base]") {
  const volatile double a = 1 + 0x1p-30;
  CHECK(math::product(a, a) - (1 + 0x1p-29) == 0);  // fused, 2^-60 would remain
}

TEST_CASE("links of many rows have the bits of links of one", "[base]") {
  const Link link = GENERATE(Link::identity, Link::sigmoid, Link::softmax, Link::exp);
  constexpr std::size_t rows = 203;
  constexpr std::size_t stride = 208;
  constexpr std::size_t outputs = 5;
  Random random(2);
  std::vector<double> scores(stride * outputs);
  for (double& score : scores) score = random.signed_unit() * random.one_of({1.0, 20.0, 3000.0});
  for (const Isa isa : supported_isas()) {
    std::vector<double> many(scores.size());
    detail::apply_link_to_rows(link, isa, scores.data(), stride, outputs, rows, many.data(),
                               stride);
    for (std::size_t i = 0; i < rows; ++i) {
      std::vector<double> one(outputs);
      for (std::size_t k = 0; k < outputs; ++k) one[k] = scores[k * stride + i];
      apply_link(link, one);
      for (std::size_t k = 0; k < outputs; ++k) REQUIRE(many[k * stride + i] == one[k]);
    }
  }
}

}  // namespace test
