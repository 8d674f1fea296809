#include <spinney/core/grow/light_rows.hpp>
#include <spinney/core/grow/row_gradients.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/isas.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("narrowing gives the same floats and sums on every instruction set", "[core]") {
  constexpr std::size_t rows = 252;
  constexpr std::size_t summed = 245;
  Random random(1);
  std::vector<double> pairs;
  detail::Magnitudes plain;
  for (std::size_t i = 0; i < rows; ++i) {
    const auto g = static_cast<float>(pairs.emplace_back(random.signed_unit() / 3));
    const auto h = static_cast<float>(pairs.emplace_back(random.unit() / 7));
    if (i < summed) plain = {plain.gradient + std::abs(g), plain.hessian + h};
  }
  std::vector<detail::RowGradient> out(rows);
  CHECK_FALSE(detail::narrow_gradients(Isa::portable, pairs.data(), rows, out.data()));
  const auto portable = detail::sum_magnitudes(Isa::portable, {out.data(), summed});
  CHECK(portable.gradient == Approx(plain.gradient).epsilon(1e-13));
  CHECK(portable.hessian == Approx(plain.hessian).epsilon(1e-13));
  for (const Isa isa : supported_isas()) {
    out.assign(rows, {});
    CHECK_FALSE(detail::narrow_gradients(isa, pairs.data(), rows, out.data()));
    const auto total = detail::sum_magnitudes(isa, {out.data(), summed});
    CHECK(total.gradient == portable.gradient);
    CHECK(total.hessian == portable.hessian);
    for (std::size_t i = 0; i < rows; ++i) {
      REQUIRE(out[i].gradient == static_cast<float>(pairs[2 * i]));
      REQUIRE(out[i].hessian == static_cast<float>(pairs[2 * i + 1]));
    }
  }
}

TEST_CASE("at a billion rows, dithering keeps the sums that rounding would lose", "[core]") {
  constexpr std::size_t all_rows = 1'000'000'000;
  const detail::FixedPoint scale({1e6 * all_rows, 0.2 * all_rows}, all_rows);
  std::vector<detail::RowGradient> rows(100'000, {-0.1F, 0.01F});
  const auto sums = [&] {
    detail::Cell total{};
    for (const detail::RowGradient& row : rows) total += scale.to_cell(row);
    return scale.to_sums(total);
  };
  CHECK(sums() == Sums{0, 0, 100'000});
  detail::dither(rows.data(), detail::rows_in({0, rows.size()}), 0, scale,
                 {0, detail::Purpose::dither}, rows.data());
  CHECK(sums().gradient == Approx(-10'000).epsilon(0.02));
  CHECK(sums().hessian == Approx(1000).epsilon(0.02));
}

TEST_CASE("drawing keeps the rows of the plain rule, and leaves sums unbiased", "[core]") {
  constexpr detail::Range rows{13, 200'006};
  const detail::RowDraw draw{0.7F, 0.1F, 12345, 678};
  Random random(2);
  std::vector<detail::RowGradient> original(rows.end);
  std::vector<detail::Row> expected;
  double hessian = 0;
  for (detail::Row row = rows.begin; row < rows.end; ++row) {
    original[row] = {static_cast<float>(random.signed_unit() * random.one_of({0.1, 1.0, 5.0})),
                     static_cast<float>(random.unit())};
    hessian += original[row].hessian;
    if (draw.keeps(row, original[row])) expected.push_back(row);
  }
  for (const Isa isa : supported_isas()) {
    std::vector<detail::RowGradient> gradients = original;
    std::vector<float> factors(rows.end);
    std::vector<detail::Row> kept(rows.size());
    kept.resize(detail::draw_and_reweight(isa, draw, gradients.data(), rows, kept.data(),
                                          gradients.data(), factors.data()));
    REQUIRE((kept == expected));
    double estimate = 0;
    for (const detail::Row row : kept) estimate += gradients[row].hessian;
    CHECK(estimate == Approx(hessian).epsilon(0.02));
  }
}

}  // namespace test
