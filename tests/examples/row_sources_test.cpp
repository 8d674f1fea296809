// Offsets, exposures and weights, and what a model remembers of them.

#include <spinney/model.hpp>

#include "examples/program.hpp"

namespace test {

using detail::concat;

TEST_CASE("every command uses the offsets that the model was trained with", "[examples]") {
  const Desk desk;
  const auto row = [](int i) {
    return concat(i % 2, ",", i / 2 % 2 * 100, ",", i / 2 % 2 * 100 + i % 2 * 10);
  };
  desk.train(rows_of("x,o,y", 200, row), "--loss l2 --offset o");
  check_no_warning(desk.said("train t.csv --label y --start-from m --out more"));
  desk.prints("predict more t.csv", {0, 10, 100, 110});
  const std::string folds = desk.said("cv t.csv --label y --start-from m --rounds 2");
  CHECK(std::stod(folds.substr(folds.find("mean RMSE: ") + 11)) < 0.01);

  desk.write("one.csv", "x,o\n1,100\n");
  const std::string shares = desk.said("shap m one.csv");
  CHECK(std::abs(std::stod(shares.substr(shares.rfind(',') + 1)) - 105) < 0.01);
  desk.write("bare.csv", "x,y\n1,10\n0,0\n");
  for (const char* command : {"shap m bare.csv", "report m bare.csv --out page",
                              "train bare.csv --label y --start-from m --out more"}) {
    check_contains(desk.said(command, false), {"\"o\"", "--no-offset"});
    desk.said(concat(command, " --no-offset"));
  }
  check_contains(desk.said("train t.csv --label y --start-from m --no-offset --out more"),
                 {"warning", "offsets"});
  desk.prints("predict more t.csv", {50, 60, 50, 60});
}

TEST_CASE("an exposure's logarithm is taken, or its lack is reported", "[examples]") {
  const Desk desk;
  const auto row = [](int i) {
    const int years = 1 + i / 2 % 4;
    return concat(i % 2, ",", years, ",", math::log(years + 1), ",", years * (1 + i % 2), ",",
                  (years + 1) * (1 + i % 2));
  };
  const std::string rows = rows_of("x,years,log,y,z", 200, row);
  const std::string said = desk.train(rows, "--exposure years --ignore log --ignore z");
  check_contains(said, {"loss: poisson", "training predicted / actual: "});
  CHECK(std::abs(std::stod(said.substr(said.rfind(':') + 1)) - 1) < 0.01);
  check_no_warning(said);
  desk.predicts("x,years\n0,0.5\n1,0.5\n", {0.5, 1});
  check_contains(desk.train(rows, "--loss poisson --offset years"), {"warning", "--exposure"});
  check_no_warning(desk.said("train t.csv --label z --out m --loss poisson --offset log"));
  check_contains(desk.said("train t.csv --label y --out m --loss l2 --exposure years", false),
                 {"log link"});
}

TEST_CASE("weights and offsets of LibSVM rows are used, or named", "[examples]") {
  const Desk desk;
  desk.write("a.svm", rows_of("", 100, [](int i) { return concat(i % 2, " 1:1"); }));
  desk.write("a.svm.weight", rows_of("", 100, [](int i) { return concat(1 + i % 2 * 8); }));
  desk.said("train a.svm --out m");
  desk.prints("predict m a.svm", {0.9});
  desk.write("a.svm.init", rows_of("", 100, [](int i) { return concat(i % 2); }));
  check_contains(desk.prints("predict m a.svm", {0.9}), {"a.svm.init is not used"});
  desk.said("train a.svm --out m --loss l2");
  desk.prints("predict m a.svm", {0, 1});
  desk.write("a.svm.weight", "1\n");
  check_contains(desk.said("train a.svm --out m", false), {"1 row", "100"});

  desk.write("b.svm", rows_of("", 100, [](int i) { return i % 2 == 0 ? "0 2:1" : "1:9 2:1"; }));
  check_contains(desk.said("train b.svm --out m", false), {"line 2", "label:weight"});
  desk.said("train b.svm --out m --weighted-labels");
  check_contains(desk.said("predict m b.svm", false), {"--weighted-labels"});
  desk.prints("predict m b.svm --weighted-labels", {0.9, 0.9});

  desk.write("c.svm", rows_of("", 100, [](int i) { return concat(i % 2, " 1:", i % 2, " 2:1"); }));
  desk.said("train c.svm --out m");
  desk.write("d.svm", "1:3 2:1\n");
  check_contains(desk.prints("predict m d.svm", {1}), {"warning", "label:weight"});
  desk.prints("predict m d.svm --weighted-labels", {0});
}

TEST_CASE("a file that lacks the model's weights is reported", "[examples]") {
  const Desk desk;
  desk.write("w.csv", "x,w,y\n0,99,0\n0,1,10\n");
  desk.write("W2.csv", "x,W,y\n0,99,0\n0,1,10\n");
  const auto row = [](int i) { return concat(i % 2, ",1,", i % 2 * 10); };
  check_contains(
      desk.train(rows_of("x,w,y", 200, row), "--loss l2 --weight w --test w.csv --test W2.csv"),
      {"test RMSE: 0.9999", "W2.csv is used and scored without weights", "2 RMSE: 7.07"});
  check_contains(desk.said("report m W2.csv --out page"), {"without weights"});
  desk.said("report m w.csv --out page");
  desk.said("report m w.csv --out plain --no-weight");
  CHECK(read_file(desk / "page") != read_file(desk / "plain"));
}

}  // namespace test
