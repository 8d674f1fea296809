// Choosing the rounds with no second file.

#include <string>

#include "examples/program.hpp"

namespace test {

TEST_CASE("the program stops early on a holdout, and refits after cross-validation", "[examples]") {
  const Desk desk;
  desk.write("t.csv", rows_of("x,z,w,y", 200, [](int i) {
               return detail::concat(i % 4, ",", i * 37 % 101, ",", i > 0 ? 1 : 0, ",",
                                     i % 4 + i * i % 7 > 4 ? "=a" : "b");
             }));
  const std::string rows = " t.csv --label y --weight w --learning-rate 0.5 --min-rows 2 ";
  const auto held = desk.json("train" + rows + "--out m --holdout 0.25 --test t.csv");
  CHECK((held["training rows"] == 150 && held["holdout rows"] == 49 && held["rounds"] < 20));
  CHECK(held["holdout log loss"] > held["test log loss"]);
  check_contains(desk.said("train" + rows + "--out m --holdout 20", false), {"holdout", "below 1"});

  const auto cv = desk.json("cv" + rows + "--rounds 20 --out m --out-of-fold f.csv");
  CHECK((cv["rounds"] == cv["best rounds"] && cv["rounds"] < 20));
  desk.said("train" + rows + "--out same --rounds " + cv["rounds"].dump());
  CHECK(read_file(desk / "m") == read_file(desk / "same"));
  const std::string unseen = read_file(desk / "f.csv");
  CHECK((unseen.starts_with("p_b\nnan\n0.") && std::ranges::count(unseen, '\n') == 201));
  check_contains(desk.said("cv" + rows + "--out-of-fold t.csv", false), {"would overwrite"});
  check_contains(desk.said("cv" + rows + "--out m --out-of-fold m", false), {"the same file"});
}

TEST_CASE("the file that chooses the rounds is not called a test", "[examples]") {
  const Desk desk;
  desk.write("t.csv", rows_of("x,y", 200, [](int i) { return i % 2 == 0 ? "0,0" : "1,10"; }));
  desk.write("v.csv", "x,y\n0,2.5\n1,7.5\n");
  const std::string command = "train t.csv --label y --loss l2 --out m --test v.csv,t.csv";
  CHECK(desk.json(command)["test RMSE"] > 2.4);
  const auto stopped = desk.json(command + " --patience 5");
  CHECK((stopped["validation RMSE"] < 0.2 && stopped.contains("test 2 RMSE")));
  CHECK_FALSE(stopped.contains("test RMSE"));
}

}  // namespace test
