// Intervals and survival in the program, and the habits that its commands share.

#include <nlohmann/json.hpp>
#include <string>

#include "examples/program.hpp"

namespace test {
namespace {

std::string noisy_rows(const std::string& header) {
  return rows_of(header, 200, [](int i) {
    return detail::concat(i % 4, ",", i * 7 % 3 > 0 ? 1 : 0, ",", 1 + i % 4 * 10 + i * 37 % 11);
  });
}

}  // namespace

TEST_CASE("the program predicts named quantiles, and an interval", "[examples]") {
  const Desk desk;
  desk.train(noisy_rows("x,e,y"), "--quantile 0.9,0.1,0.5 --rounds 5");
  CHECK(desk.said("predict m t.csv").starts_with("quantile_0.1,quantile_0.5,quantile_0.9\n"));
  desk.said("train t.csv --label y --out m --start-from m --rounds 1");
  check_contains(desk.said("convert m --to lightgbm --out l", false), {"several quantiles"});

  const auto summary = desk.json("train t.csv --label y --out m --interval 0.8 --test t.csv");
  CHECK((summary["test coverage"] >= 0.8 && summary["test width"] < 11));
  CHECK(summary["test pinball error"] < 1);
  CHECK(desk.said("predict m t.csv").starts_with("prediction,lower,upper\n"));
  check_contains(desk.said("predict m t.csv --rounds 2"), {"warning", "does not hold"});
  check_contains(desk.said("convert m --to lightgbm --out l", false), {"interval"});
  desk.said("report m t.csv --out r.html");
  const auto refused = [&](const std::string& flags) {
    return desk.said("train t.csv --label y --out m " + flags, false);
  };
  check_contains(refused("--interval 0.99"), {"too few rows"});
  check_contains(refused("--interval 0.8 --loss poisson"), {"--interval", "poisson"});
  check_contains(refused("--interval 0.8 --start-from m"), {"start_from"});
}

TEST_CASE("the program trains on times and events, or on two bounds", "[examples]") {
  const Desk desk;
  for (const std::string loss : {"cox", "aft --aft-distribution logistic --aft-scale 0.5"}) {
    desk.write("t.csv", noisy_rows("x,e,y"));
    const auto summary =
        desk.json("train t.csv --label y --event e --out m --test t.csv --loss " + loss);
    CHECK((summary["features"] == 1 && summary["test concordance"] > 0.8));
    desk.said("report m t.csv --out r.html");
    check_contains(read_file(desk / "r.html"), {"</b>concordance"});
  }
  desk.write("b.csv", rows_of("x,low,high", 200, [](int i) {
               const int time = 1 + i % 4 * 10 + i * 37 % 11;
               return detail::concat(i % 4, ",", time, ",",
                                     i * 7 % 3 > 0 ? std::to_string(time) : "");
             }));
  desk.said("train b.csv --label low,high --out b --aft-distribution logistic --aft-scale 0.5");
  CHECK(desk.said("predict b t.csv") == desk.said("predict m t.csv"));
  const auto refused = [&](const std::string& flags) {
    return desk.said("train t.csv --out m " + flags, false);
  };
  check_contains(refused("--label y --loss cox"), {"--event"});
  check_contains(refused("--label y --event e --loss l2"), {"--event", "aft or cox"});
  check_contains(refused("--label e,y --loss aft"), {"only 0 and 1", "--event"});
  check_contains(refused("--label y --event x"), {"line 4", "the event must be"});
  check_contains(refused("--label x --event e"), {"line 6", "above 0"});
}

TEST_CASE("lists take commas, but a column's own name may hold one", "[examples]") {
  const Desk desk;
  const auto model = [&](const std::string& header, const std::string& flags) {
    desk.train(noisy_rows(header), "--rounds 2 " + flags);
    return read_file(desk / "m");
  };
  CHECK(model("a,b,y", "--categorical a,b --missing 0,x") ==
        model("a,b,y", "--categorical a --categorical b --missing 0 --missing x"));
  CHECK(model("a,b,y", "--decreasing a,b") == model("a,b,y", "--decreasing a --decreasing b"));
  for (const std::string batches : {"0", "50"}) {
    check_contains(desk.train(noisy_rows("a,\"a,b\",y"),
                              "--ignore a,b --test t.csv,t.csv --batch-rows " + batches),
                   {"features: 1", "test 2 RMSE"});
  }
  const auto classes = [&](const std::string& flags) {
    desk.write("t.csv", noisy_rows("a,y,b"));
    return desk.json("cv t.csv --label y --rounds 1 --metric f1,accuracy " + flags);
  };
  CHECK(classes("--class-weight 0=9,1=2") == classes("--class-weight 0=9 --class-weight 1=2"));
  CHECK(classes("--class-weight 0=9,1=2")["mean F1"] < classes("")["mean F1"]);
}

TEST_CASE("the program reads standard input, keeps columns as text, and prints JSON",
          "[examples]") {
  const Desk desk;
  CHECK(desk.said("--version").starts_with("spinney 1."));
  desk.write("t.csv", "x,y\n1,5\n2,5\n");
  desk.said("train - --label y --loss l2 --out m <t.csv");
  desk.write("new.csv", "x,=id\n-1,=1+1\n2,\"a,\"\"b\"\n3,007\n");
  const std::string expected = "'=id,x,prediction\n'=1+1,-1,5\n\"a,\"\"b\",2,5\n007,3,5\n";
  CHECK(desk.said("predict m - --keep =id,x <new.csv") == expected);
  CHECK(desk.said("predict - new.csv --keep =id,x --batch-rows 2 <m") == expected);
  CHECK(desk.json("predict m new.csv --keep =id")[2] ==
        nlohmann::json{{"=id", "007"}, {"prediction", 5}});
  CHECK(desk.json("shap m new.csv --keep =id")[1]["=id"] == "a,\"b");
  check_contains(desk.said("report m t.csv --out -", false), {"name a file"});
  check_contains(desk.said("predict m new.csv --keep z", false), {"\"z\""});
  check_contains(desk.said("predict m - --batch-rows 1 <new.csv", false), {"plain file"});
  check_contains(desk.said("train - --label y --loss l2 --out m --test - <t.csv", false),
                 {"only one file"});
}

}  // namespace test
