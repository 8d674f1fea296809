// train --auto, and --derived-columns. tests/portfolio covers what they learn.

#include <algorithm>
#include <spinney/fit/folds.hpp>
#include <string>
#include <vector>

#include "examples/program.hpp"

namespace test {
namespace {

/// The label follows x and the shop, of which there are enough to get statistics.
std::string shop_rows(const std::vector<std::size_t>& spoiled = {}) {
  return rows_of("x,shop,day,w,y", 120, [&](int i) {
    return detail::concat(i % 7, ",s", i % 20, ",", 2100 - i, "-01-31,", i == 60 ? 0 : 1, ",",
                          i % 7 + i % 20 % 2 * 10 + i * 37 % 3 +
                              99 * std::ranges::count(spoiled, static_cast<std::size_t>(i)));
  });
}

}  // namespace

TEST_CASE("train --auto blends members, and saves their held-out predictions", "[examples]") {
  const Desk desk;
  desk.write("t.csv", shop_rows());
  const std::string command = "train t.csv --label y --out m --loss l2 --auto --effort 1 ";
  const auto summary =
      desk.json(command + "--fold-time day --weight w --out-of-fold f.csv --test t.csv");
  double weights = 0;
  for (const auto& item : summary.items()) {
    if (item.key().ends_with(" weight")) weights += item.value().get<double>();
  }
  CHECK(weights == Approx(1));
  CHECK((summary["features"] == 2 && summary["training rows"] == 119));
  CHECK(summary["test RMSE"] < 4);  // the mean has 5.4
  const std::string unseen = read_file(desk / "f.csv");
  CHECK((std::ranges::count(unseen, '\n') == 121 && unseen.ends_with("\nnan\n")));  // the earliest
  CHECK(!unseen.starts_with("prediction\nnan"));
  CHECK(desk.said("shap m t.csv").starts_with("shap_x,shap_shop,base\n"));

  for (const std::string flag : {"--rounds", "--leaves", "--batch-rows", "--start-from"})
    check_contains(desk.said(command + flag + " 5", false), {"takes no " + flag});
  check_contains(desk.said(command + "--fold-time shop", false), {"line 2", "--fold-time"});
  check_contains(desk.said("train t.csv --label y --out m --effort 1", false), {"--auto"});
}

TEST_CASE("--max-bytes bounds the file, with the program's notes", "[examples]") {
  const Desk desk;
  desk.write("t.csv", shop_rows());
  const std::string command = "train t.csv --label y --out m --loss l2 --auto --effort 1 ";
  CHECK(desk.json(command + "--weight w --test t.csv --max-bytes 1500")["test RMSE"] < 4);
  const std::string saved = read_file(desk / "m");
  CHECK(saved.size() <= 1500);
  for (const char* const flag : {"--max-bytes 100", "--max-bytes 0", "--max-bytes -1"})
    check_contains(desk.said(command + flag, false), {"max", "bytes"});
  CHECK(read_file(desk / "m") == saved);
}

TEST_CASE("--max-bytes leaves room for the note of the features with no gaps", "[examples]") {
  std::string rows = "y";
  for (int j = 0; j < 300; ++j) rows += ",x" + std::to_string(j);
  for (int i = 0; i < 100; ++i) {
    rows += "\n" + std::to_string(i);
    for (int j = 0; j < 300; ++j) rows += "," + std::to_string(i * (j + 1) % 101);
  }
  const Desk desk;
  desk.write("t.csv", rows);
  const auto summary =
      desk.json("train t.csv --label y --out m --loss l2 --auto --effort 1 --max-bytes 3500");
  CHECK(summary["trees"] > 1);
  CHECK(read_file(desk / "m").size() <= 3500);
}

TEST_CASE("--derived-columns keeps a holdout's labels and constrained columns out", "[examples]") {
  const Desk desk;
  const std::string flags = "--loss l2 --derived-columns --ignore day,w --rounds 3 --increasing x ";
  const auto forest = [&](const std::vector<std::size_t>& spoiled) {
    desk.train(shop_rows(spoiled), flags + "--holdout 0.25 --patience 0");
    return Model::load(desk / "m").forest();
  };
  const Forest clean = forest({});
  REQUIRE(!clean.derived.empty());
  for (const DerivedColumn& column : clean.derived)
    CHECK(std::ranges::count(column.sources, 0) == 0);
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(120);
  CHECK((forest(random_holdout(Dataset(zeros, zeros), 0.25).held_out) == clean));
  check_contains(read_file(desk / "out"), {"training rows: 90", "holdout rows: 30"});
  check_contains(desk.said("train t.csv --label y --out m --interval 0.5 " + flags, false),
                 {"--derived-columns", "--interval"});
}

}  // namespace test
