#include <spinney/loss/catalogue.hpp>
#include <spinney/metric/evaluate.hpp>

#include "support/catch.hpp"

namespace test {

TEST_CASE("R2, MAPE, F1, coverage and width give the values worked by hand", "[metric]") {
  const auto by_name = [](const char* name, const Eigen::MatrixXd& p, const Numbers& y,
                          const Numbers& weights = {}) {
    return evaluate(*make_metric(name), p, y, weights);
  };
  const Eigen::Vector3d p(2, 2, 5);
  CHECK(by_name("r2", p, {1, 2, 6}) == Approx(1 - 2.0 / 14));
  CHECK(by_name("r2", p, {1, 2, 7}, {3, 1, 1}) == Approx(1 - 7 / 27.2));
  CHECK(by_name("mape", p, {1, -2, 4}, {2, 1, 1}) == Approx((2 + 2 + 0.25) / 4));
  CHECK(by_name("f1", Eigen::Vector3d(0.9, 0.6, 0.2), {1, 0, 1}, {1, 2, 3}) == Approx(2.0 / 7));
  const Eigen::Matrix3d three{{0.8, 0.1, 0.1}, {0.1, 0.8, 0.1}, {0.7, 0.3, 0}};
  CHECK(by_name("f1", three, {0, 1, 2}) == Approx((2.0 / 3 + 1 + 0) / 3));
  CHECK(by_name("coverage", three, {0.8, 0.9, 0.1}, {1, 1, 2}) == 0.75);
  CHECK(by_name("width", three, {0, 0, 0}) == Approx(0.7));
  check_error(ErrorCode::invalid_data, {"row 1", "MAPE"}, [&] {
    return by_name("mape", p, {1, 0, 1});
  });
  check_error(ErrorCode::invalid_data, {"differ"}, [&] {
    return by_name("r2", p, {0.1, 0.1, 0.1});
  });
}

}  // namespace test
