#include <spinney/core/grow/screen.hpp>
#include <spinney/policy/split_finder.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/internals.hpp"
#include "support/isas.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("the screen never bounds a feature below its best split", "[core]") {
  int tight = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const TreeOptions options{
        .min_rows = random.one_of({1, 20}),
        .min_hessian = 0,
        .l2 = random.one_of({0.0, 1.0}),
        .l1 = random.one_of({0.0, 0.0, 1.0}),
        .categorical = {.min_group_rows = random.one_of({1, 1, 150}), .smoothing = 0, .l2 = 0}};
    const bool categorical = random.chance(0.3);
    const detail::Slot slot{.bins = static_cast<std::uint32_t>(2 + random.below(70)),
                            .categorical = categorical,
                            .has_missing = categorical || random.chance(0.5)};
    detail::Magnitudes bound;
    const auto rows = random_gradients(random, 200, bound);
    const detail::FixedPoint scale(bound, rows.size());
    std::vector<detail::Cell> cells(slot.bins);
    std::vector<Sums> bins(slot.bins + (slot.has_missing ? 0 : 1));
    detail::Cell total{};
    for (const detail::RowGradient& row : rows) {
      const int bin = random.below(static_cast<int>(slot.bins));
      cells[bin] += scale.to_cell(row);
      bins[bin] += scale.to_sums(scale.to_cell(row));
      total += scale.to_cell(row);
    }

    SplitFinder finder(options);
    const auto values = std::span(bins).first(bins.size() - 1);
    const Split split =
        categorical ? finder.categorical(values, bins.back()) : finder.numeric(values, bins.back());
    if (!split) continue;
    const double score = split.gain + finder.solver().score(scale.to_sums(total));
    const detail::Screen screen(detail::settings_of(options), scale, total);
    for (const Isa isa : supported_isas()) {
      double screened = 0;
      SPINNEY_KERNEL(isa, screen_slots)
      (screen, {&slot, 1}, cells.data(), &screened);
      const bool is_bounded = screened < math::infinity;
      if (!is_bounded) screened = screen.score_of_separate_bins(bins);
      REQUIRE(screened * detail::Screen::slack >= score);
      if (!is_bounded || options.l1 > 0) continue;
      REQUIRE(screened == Approx(score).epsilon(1e-12));
      ++tight;
    }
  }
  CHECK(tight > 300);
}

}  // namespace test
