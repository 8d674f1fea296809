#include <string>

#include "examples/program.hpp"

namespace test {

TEST_CASE("refit gives a model, or an imported one, leaves from a new file", "[examples]") {
  const Desk desk;
  const auto rows = [](const std::string& header, int slope, int base) {
    return rows_of(header, 200,
                   [=](int i) { return detail::concat("k", i % 2, ",", base + slope * (i % 2)); });
  };
  desk.train(rows("c,y", 10, 0));
  desk.write("new.csv", rows("c,y", -20, 25));
  desk.write("two.csv", "c\nk0\nk1\n");
  const auto check_refit = [&](const std::string& arguments) {
    desk.said("refit " + arguments + " --out fresh");
    const Eigen::MatrixXd predicted = Model::load(desk / "fresh").predict(Eigen::Vector2d(0, 1));
    CHECK(predicted.isApprox(Eigen::Vector2d(25, 5), 1e-3));
  };
  check_refit("m new.csv");
  desk.said("convert m --to lightgbm --out m.txt");
  check_refit("m.txt new.csv --label y");
  check_contains(desk.said("refit m two.csv --out fresh", false), {"--label"});
}

}  // namespace test
