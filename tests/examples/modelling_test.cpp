// The program's flags for losses, regularisation and workflow.

#include <set>
#include <spinney/model.hpp>
#include <string>

#include "examples/program.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {
namespace {

class Workshop {
 public:
  Workshop() {
    Random random(1);
    std::string text = "x,z,colour,query,years,amount,count,grade,share,flag,kind\n";
    for (int i = 0; i < 300; ++i) {
      const double x = random.unit();
      const int grade = static_cast<int>(3 * x + random.unit());
      text += detail::concat(x, ",", random.unit(), ",", random.one_of({"red", "blue", "?"}), ",q",
                             i / 10, ",", random.unit(), ",", 1 + 9 * x + random.unit(), ",",
                             random.below(1 + 30 * grade), ",", grade, ",", x, ",",
                             grade > 1 && random.chance(0.8) ? 1 : 0, ",k", grade, "\n");
    }
    folder.write("d.csv", text);
  }

  /// Every column that `flags` does not name is left out, but for the three features.
  Outcome run(const std::string& command, const std::string& flags) const {
    std::string line = command + " d.csv " + flags;
    for (const std::string name :
         {"query", "years", "amount", "count", "grade", "share", "flag", "kind"}) {
      if (flags.find(' ' + name) == std::string::npos) line += " --ignore " + name;
    }
    Outcome outcome = run_program(folder, line);
    INFO(line << '\n' << outcome.errors);
    REQUIRE(outcome.succeeded);
    return outcome;
  }

  [[nodiscard]] std::string model(const std::string& flags) const {
    run("train", "--out m " + flags);
    return read_file(folder / "m");
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE("the program says which loss it chose, and scores each by its own metric", "[examples]") {
  const Workshop shop;
  const auto check = [&](const std::string& flags, const std::string& loss, std::string_view metric,
                         bool inferred) {
    const Outcome outcome = shop.run("train", "--out m --rounds 3 --test d.csv " + flags);
    check_contains(outcome.out, {"loss: " + loss + "\n", metric});
    CHECK((outcome.errors.find("Chose the " + loss) != std::string::npos) == inferred);
  };
  check("--label amount", "l2", "test RMSE", true);
  check("--label count", "l2", "test RMSE", true);
  check("--label grade", "softmax", "classes: 4", true);
  check("--label kind", "softmax", "test accuracy", true);
  check("--label flag", "binary", "test AUC", true);
  check("--label grade --group query", "lambdamart", "test NDCG@10", true);
  check("--label amount --label count", "l2", "test RMSE", true);
  check("--label amount --loss l1", "l1", "test MAE", false);
  check("--label amount --quantile 0.9", "quantile", "test pinball", false);
  check("--label amount --loss huber --huber-delta 2", "huber", "test Huber", false);
  check("--label count --loss poisson", "poisson", "test Poisson", false);
  check("--label amount --loss gamma", "gamma", "test gamma", false);
  check("--label count --loss tweedie", "tweedie", "test Tweedie", false);
  check("--label share --loss cross-entropy", "cross-entropy", "test log loss", false);
  check("--label kind --loss ova", "one-against-all", "test accuracy", false);
  check("--label flag --loss binary --test d.csv --metric average-precision,auc", "binary",
        "test 2 average precision", false);
  check("--label grade --group query --loss lambdarank --metric map@3", "lambdamart", "MAP@3",
        false);
  CHECK(Model::load(shop.folder / "m").schema().features[2].categories.size() == 2);
}

TEST_CASE("each flag that restrains a model changes it in its own way", "[examples]") {
  const Workshop shop;
  std::set<std::string> models;
  for (const std::string flags : {"",
                                  "--max-depth 2",
                                  "--depth-wise",
                                  "--min-hessian 4",
                                  "--min-gain 1",
                                  "--l1 1",
                                  "--max-step 0.5",
                                  "--path-smoothing 5",
                                  "--sample 0.5",
                                  "--bagging 0.5",
                                  "--bagging 0.5 --seed 1",
                                  "--tree-features 0.5",
                                  "--node-features 0.5",
                                  "--increasing z",
                                  "--decreasing z",
                                  "--interact x,colour",
                                  "--decay 0.5",
                                  "--balanced",
                                  "--class-weight 1=3",
                                  "--min-rows-per-bin 30",
                                  "--min-rows-by-hessian 1",
                                  "--weight years",
                                  "--offset years"}) {
    CAPTURE(flags);
    CHECK(models.insert(shop.model("--label flag --rounds 40 --leaves 8 " + flags)).second);
  }
}

TEST_CASE("the program continues a model, and resumes a checkpoint, to the same bytes",
          "[examples]") {
  const Workshop shop;
  const std::string flags = "--label amount --bagging 0.8 ";
  const std::string unbroken = shop.model(flags + "--quantile 0.8 --rounds 9");
  CHECK(shop.model(flags + "--quantile 0.8 --rounds 4 --checkpoint state") != unbroken);
  CHECK(shop.model(flags + "--rounds 5 --start-from m") == unbroken);
  CHECK(shop.model(flags + "--quantile 0.8 --rounds 9 --checkpoint state") == unbroken);
}

TEST_CASE("predictions take the offsets that training had", "[examples]") {
  const Workshop shop;
  shop.run("train", "--out m --label amount --offset years");
  shop.folder.write("new.csv", "x,z,colour,years\n0.5,0.5,red,100\n");
  const auto predicted = [&](const std::string& flags) {
    const std::string out = run_program(shop.folder, "predict m new.csv" + flags).out;
    return std::stod(out.substr(out.find('\n')));
  };
  CHECK(predicted("") == predicted(" --no-offset") + 100);
  shop.folder.write("new.csv", "x,z,colour\n0.5,0.5,red\n");
  check_contains(run_program(shop.folder, "predict m new.csv").errors,
                 {"\"years\"", "--no-offset"});
}

TEST_CASE("the program cross-validates with each kind of fold", "[examples]") {
  const Workshop shop;
  std::set<std::string> results;
  for (const std::string folds : {"", "--no-stratify", "--seed 2", "--fold-group query"}) {
    const Outcome outcome = shop.run("cv", "--label kind --rounds 500 --patience 3 " + folds);
    check_contains(outcome.out, {"folds: 5\n", "fold 4 log loss: 0.", "mean log loss: 0."});
    CHECK(outcome.out.find("rounds: 500") == std::string::npos);
    CHECK(results.insert(outcome.out).second);
  }
  check_contains(shop.run("cv", "--label amount --fold-column grade --rounds 3").out,
                 {"features: 3\n", "folds: 4\n", "mean RMSE"});
}

}  // namespace test
