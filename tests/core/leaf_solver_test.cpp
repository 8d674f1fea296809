#include <cmath>
#include <spinney/core/grow/leaf_solver.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("the leaf formulas, by hand", "[core]") {
  CHECK(LeafSolver{.l2 = 1}.value({-6, 2, 5}) == 2);
  CHECK(LeafSolver{.l2 = 1}.score({-6, 2, 5}) == 12);
  CHECK(LeafSolver{.l2 = 1, .l1 = 3}.value({-6, 2, 5}) == 1);
  CHECK(LeafSolver{.l2 = 1, .l1 = 7}.value({-6, 2, 5}) == 0);
  CHECK(LeafSolver{.l2 = 1, .max_step = 0.5}.value({6, 2, 5}) == -0.5);
  CHECK(LeafSolver{.l2 = 0}.value({1, 0, 5}) == 0);
  CHECK(LeafSolver{.l2 = 0}.gain({-1.5, 1.25, 5}, {1.5, 1.25, 5}) == Approx(3.6));
}

TEST_CASE("no allowed step does better than the solver's, and the score is twice its fall",
          "[core]") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const LeafSolver solver{random.one_of({0.0, 1.0}), random.one_of({0.0, 2.0}),
                            random.one_of({0.0, 0.7})};
    const Sums sums{20 * random.signed_unit(), 0.5 + 5 * random.unit(), 10};
    const auto change = [&](double w) {
      return sums.gradient * w + (sums.hessian + solver.l2) * w * w / 2 + solver.l1 * std::abs(w);
    };
    const double limit = solver.max_step > 0 ? solver.max_step : 25;
    double least = 0;
    for (int i = -500; i <= 500; ++i) least = std::min(least, change(limit * i / 500));
    const double w = solver.value(sums);
    CHECK(std::abs(w) <= limit);
    CHECK(change(w) <= least + 1e-12);
    CHECK(solver.score(sums) == Approx(-2 * change(w)).margin(1e-12).epsilon(1e-12));
  }
}

}  // namespace test
