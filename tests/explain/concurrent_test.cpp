#include <spinney/spinney.hpp>
#include <thread>
#include <vector>

#include "spinney/explain/audit.hpp"
#include "spinney/explain/shap.hpp"
#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/plain_scores.hpp"

namespace test {

TEST_CASE("several callers may explain one model at once", "[explain]") {
  const Model model(random_forest(2, 2, 3, 12));
  const RowsOf<double> X = probes(1100);
  const LabelledRows rows{X, std::vector(1100, 1)};
  std::vector<Eigen::MatrixXd> values(6);
  std::vector<double> falls(values.size());
  {
    std::vector<std::jthread> callers;
    callers.reserve(values.size());
    for (int c = 0; c < std::ssize(values); ++c) {
      callers.emplace_back([&, c] {
        values[c] = shap_values(model, X, {.threads = 1 + c % 3});
        falls[c] = audit_gain(model, rows, {}, {.threads = 1 + c % 3}).fall_together;
      });
    }
  }
  for (std::size_t c = 1; c < values.size(); ++c) {
    CHECK((values[c] == values[0]));
    CHECK(falls[c] == falls[0]);
  }
}

}  // namespace test
