// What the program makes of spellings, dates, orders and marks for missing values.

#include <array>
#include <spinney/model.hpp>

#include "examples/program.hpp"

namespace test {

using detail::concat;

TEST_CASE("the spellings of a value are one value, in features and labels", "[examples]") {
  const Desk desk;
  const auto in_turn = [](const std::vector<std::string>& cells) {
    return rows_of("f,y", 240,
                   [&](int i) { return concat(cells[i % cells.size()], ",", i % 2 * 10); });
  };
  for (const std::string& rows :
       {in_turn({"False", "True"}), in_turn({"0", "1"}), in_turn({"0", "TRUE", "0", "1"})}) {
    desk.train(rows);
    check_no_warning(desk.predicts("f\nFALSE\nfalse\n0\ntrue\n1.0\n", {0, 0, 0, 10, 10}));
  }
  desk.train(in_turn({"1", "2"}) + "1.0,0\n2.0,10\n", "--loss l2 --categorical f");
  desk.predicts("f\n1\n2\n1.0\n2.0\n", {0, 10, 0, 10});
  desk.train(in_turn({"01234", "1234", "9007199254740992", "9007199254740993"}),
             "--loss l2 --categorical f");
  check_contains(desk.predicts("f\n01234\n1234.0\n9007199254740992\n9007199254740993\n001234\nx\n",
                               {0, 10, 0, 10}),
                 {"column \"f\" has 2 cells", "\"001234\" on line 6"});

  const std::array truths{"False", "True", "false", "TRUE"};
  check_contains(
      desk.train(rows_of("x,y", 200, [&](int i) { return concat(i % 2, ",", truths[i % 4]); }), ""),
      {"classes: 2"});
  desk.predicts("x\n0\n1\n", {0, 1});
}

TEST_CASE("an imported model's labels match as pandas read them", "[examples]") {
  const Desk desk;
  desk.train(rows_of("c,y", 300, [](int i) { return concat("k", i % 3, ",", i % 3); }));
  Forest forest = Model::load(desk / "m").forest();
  forest.schema.features[0] = {"_c", true, {" ?", " a ", "7"}};
  set_origin(forest, {.library = Library::lightgbm, .objective = "regression"});
  Model(forest).save(desk / "m");
  check_no_warning(desk.predicts("x, c\n0, ?\n0, a\n0,007\n", {0, 1, 2}));
}

TEST_CASE("a label that the model holds is matched exactly, blanks and all", "[examples]") {
  const Desk desk;
  desk.train(rows_of("c,y", 400, [](int i) { return concat("k", i % 4, ",", i % 4); }));
  Forest forest = Model::load(desk / "m").forest();
  forest.schema.features[0].categories = {"", " ", "a", " a"};
  Model(forest).save(desk / "m");
  check_no_warning(desk.predicts("x, c\n0,\n0, \n0,a\n0, a\n0, \"a\" \n", {0, 1, 2, 3, 2}));
  check_no_warning(desk.predicts("c,x\n a,\"1, 2\"\n  \n ,0, \n", {3, 1}, "--missing ''"));
  desk.write("new.csv", "c\na \n");
  check_contains(desk.said("predict m new.csv", false),
                 {"line 2", "several of the model's labels"});
}

TEST_CASE("true and false have an order", "[examples]") {
  const Desk desk;
  const std::string rows =
      rows_of("b,y", 200, [](int i) { return i % 2 == 0 ? "False,0" : "True,10"; });
  desk.train(rows, "--loss l2 --increasing b");
  desk.predicts("b\nfalse\ntrue\n", {0, 10});
  desk.train(rows, "--loss l2 --decreasing b");
  desk.predicts("b\nfalse\ntrue\n", {5, 5});
}

TEST_CASE("a closing total is refused with its line", "[examples]") {
  const Desk desk;
  desk.write("t.csv",
             rows_of("shop,y", 40, [](int i) { return concat("a,", i % 2); }) + "Total,20\n");
  check_contains(desk.said("train t.csv --label y --out m", false), {"t.csv, line 42", "total"});
}

TEST_CASE("dates, times and ordered texts keep their order", "[examples]") {
  const Desk desk;
  const auto steps = [](const std::function<std::string(int)>& cell) {
    return rows_of("f,y", 400, [&](int i) { return concat(cell(i), i < 200 ? ",0" : ",10"); });
  };
  const auto two_digits = [](int n) { return concat(n / 10, n % 10); };
  const auto date = [&](int i) {
    return concat("2020-", two_digits(1 + i / 100), "-", two_digits(1 + i % 100 / 4));
  };
  check_no_warning(desk.train(steps(date)));
  desk.predicts("f\n2020-01-01\n2020-04-25\n2031-01-01T08:00Z\n", {0, 10, 10});
  desk.write("other.csv", "f\n1/2/2020\n");
  check_contains(desk.said("predict m other.csv", false), {"line 2", "ISO 8601"});
  const auto refused = [&](const std::string& rows) {
    desk.write("t.csv", rows);
    return desk.said("train t.csv --label y --out m", false);
  };
  check_contains(refused(steps(date) + "soon,10\n"), {"\"soon\"", "--missing"});
  desk.train(steps([&](int i) { return two_digits(i / 60) + ":" + two_digits(i % 60); }));
  desk.predicts("f\n00:00\n06:39\n23:59:59\n", {0, 10, 10});
  check_contains(desk.train(steps([](int i) { return concat(i, " kg"); })),
                 {"warning: column \"f\" has 400 different"});
  const std::string local = steps([](int i) { return concat(1 + i / 40, "/1/2020"); });
  check_contains(refused(local), {"\"1/1/2020\"", "ISO 8601", "--categorical"});
  check_no_warning(desk.train(local, "--loss l2 --categorical f"));

  const std::string sizes = steps([](int i) { return i < 200 ? "S" : "XL"; });
  desk.train(sizes, "--loss l2 --order f=XS,S,XL,XXL --increasing f");
  desk.predicts("f\nXS\nS\nXL\nXXL\n", {0, 0, 10, 10});
  desk.train(sizes, "--loss l2 --order f=S,XL --decreasing f");
  desk.predicts("f\nS\nXL\n", {5, 5});
  check_contains(desk.said("train t.csv --label y --out m --order f=S,M", false),
                 {"line 202", "\"XL\"", "--order"});
  check_contains(desk.said("train t.csv --label y --out m --increasing f", false), {"--order"});
}

TEST_CASE("the user says what is missing, and is told what was", "[examples]") {
  const Desk desk;
  const std::array regions{"\"EU\"", "\"NA\"", ""};
  const std::string rows =
      rows_of("r,y", 300, [&](int i) { return concat(regions[i % 3], ",", i % 3 * 10); });
  check_contains(desk.train(rows), {"warning", "\"NA\"", "--missing"});
  check_no_warning(desk.train(rows, "--loss l2 --missing ''"));
  desk.prints("predict m t.csv", {0, 10, 20});
  desk.write("t.csv", "x,y\n1,EU\n2,NA\n3,AS\n");
  check_contains(desk.said("train t.csv --label y --out m", false), {"\"NA\"", "--missing"});
  check_contains(desk.said("train t.csv --label y --out m --missing ''"), {"classes: 3"});

  const std::string gaps = rows_of("x,y", 300, [](int i) {
    return std::array{",10", "1,0", "2,10"}[i % 3];
  });
  desk.train(gaps);
  desk.predicts("x\n-999\n-999.0\n1\n", {10, 10, 0}, "--missing -999");
  desk.train(gaps, "--loss l2 --missing -999");
  desk.predicts("x\n-999\nNA\n1\n", {10, 10, 0});

  desk.train(
      rows_of("x,c,y", 200, [](int i) { return concat(20 + i % 50, ",a,", i % 50 < 5 ? 10 : 0); }));
  check_contains(desk.predicts("x,c\n,a\nNA,\n", {0, 0}),
                 {"\"x\" has 2 missing values, and had none", "\"c\" has 1 missing value,"});
}

}  // namespace test
