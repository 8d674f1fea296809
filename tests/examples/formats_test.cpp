// One table in memory, as CSV and as LibSVM.

#include <spinney/model.hpp>
#include <string>

#include "cli/cells.hpp"
#include "examples/program.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {
namespace {

/// Three features with 17 digits, zeros and missing values, and then the label.
struct Written {
  Eigen::MatrixXd cells{200, 4};

  Written() {
    Random random(1);
    for (double& x : cells.reshaped())
      x = random.one_of({0.0, 1.0, 1.0}) * random.signed_unit() / 3;
    for (int i = 0; i < 200; i += 9) cells(i, 1) = math::nan;
    cells.col(3) += cells.col(0) + cells.col(2);
  }

  [[nodiscard]] std::string csv(const std::vector<int>& order, const std::string& between,
                                const std::string& missing, const std::string& end) const {
    std::string text;
    for (int i = -1; i < cells.rows(); ++i) {
      for (const int j : order) {
        const std::string name(1, "abcy"[j]);
        text += i < 0 ? name : math::is_nan(cells(i, j)) ? missing : cli::to_text(cells(i, j));
        text += j == order.back() ? end : between;
      }
    }
    return text;
  }

  [[nodiscard]] std::string libsvm(int first, bool labelled, const std::string& end = "\n") const {
    std::string text;
    for (int i = 0; i < cells.rows(); ++i) {
      if (labelled) text += cli::to_text(cells(i, 3));
      for (int j = 0; j < 3; ++j) {
        if (cells(i, j) == 0 && (labelled || j > 0)) continue;
        text += " " + std::to_string(first + j) + ":" + cli::to_text(cells(i, j));
      }
      text += end;
    }
    return text;
  }
};

}  // namespace

TEST_CASE("equivalent files give the same trees and predictions, bit for bit", "[examples]") {
  const TemporaryFolder folder;
  const Written table;
  const auto trees_from = [&](const std::string& name, const std::string& text,
                              const std::string& flags) {
    folder.write(name, text);
    const Outcome outcome =
        run_program(folder, "train " + name + " --out model --rounds 5 " + flags);
    INFO(outcome.errors);
    REQUIRE(outcome.succeeded);
    return Model::load(folder / "model").forest().trees;
  };
  const std::string clean = table.csv({0, 1, 2, 3}, ",", "", "\n");
  const std::vector<Tree> trees = trees_from("a.csv", clean, "--label y");
  REQUIRE(trees[0].nodes.size() > 3);
  const auto check = [&](const std::string& name, const std::string& text,
                         const std::string& flags) {
    CAPTURE(name, flags);
    CHECK((trees_from(name, text, flags) == trees));
    CHECK((trees_from(name, text, flags + " --batch-rows 7") == trees));
  };
  check("a.csv", table.csv({0, 3, 1, 2}, ", ", "NA", ",\r\n\r\n"), "--label y");
  check("a.tsv", table.csv({3, 0, 1, 2}, "\t", "?", "\n"), "--label y");
  check("a.csv", clean.substr(clean.find('\n') + 1), "--no-header --label 3");
  check("a.txt", "\xef\xbb\xbf# rows\n\n" + table.libsvm(1, true, "\t# row\r\n"),
        "--format libsvm --first-index 1");
  check("a.svm", table.libsvm(0, true), "");
  check("C.SVM", table.libsvm(0, true), "");
  REQUIRE(trees_from("a.csv", clean, "--label y") == trees);

  const Eigen::VectorXd in_memory = Model::load(folder / "model").predict(table.cells.leftCols(3));
  std::string expected = "prediction\n";
  for (const double value : in_memory) expected += cli::to_text(value) + "\n";
  folder.write("b.csv", table.csv({2, 0, 1}, ";", "", "\n"));
  folder.write("b.svm", table.libsvm(0, false));
  for (const std::string file : {"a.csv", "b.csv", "a.svm", "b.svm", "b.svm --batch-rows 3"}) {
    CHECK(run_program(folder, "predict model " + file).out == expected);
  }
  folder.write("short.svm", "0 0:0.1\n");
  folder.write("short.csv", "a,b,c\n0.1,0,0\n");
  for (const std::string command : {"predict model short.", "shap model short."}) {
    const Outcome outcome = run_program(folder, command + "svm");
    REQUIRE(outcome.succeeded);
    CHECK(outcome.out == run_program(folder, command + "csv").out);
  }
  CHECK(run_program(folder, "report model a.svm --out page").succeeded);
}

TEST_CASE("a broken or ambiguous file is refused with its line, column and cause", "[examples]") {
  const TemporaryFolder folder;
  const auto check = [&](const std::string& name, const std::string& text, const std::string& flags,
                         std::initializer_list<std::string_view> parts) {
    folder.write(name, text);
    for (const std::string batches : {"", " --batch-rows 1"}) {
      const Outcome outcome =
          run_program(folder, ("train --out m " + name + " ").append(flags + batches));
      CHECK_FALSE(outcome.succeeded);
      check_contains(outcome.errors, parts);
    }
  };
  check("a.svm", "1 0:1\n0 0:1.5abc\n", "", {"line 2, column 3", "1.5abc"});
  check("a.svm", "1 0:1 2\n", "", {"line 1, column 7", "index:value"});
  check("a.svm", "1 0:1 0:2\n", "", {"line 1", "index 0 is there twice"});
  check("a.svm", "1 0:1\n", "--first-index 1", {"line 1", "whole index from 1"});
  check("a.svm", "1 2000000000:1\n", "", {"line 1", "limit of 16777216"});
  check("a.svm", "1 0:1\n0:2\n", "", {"line 2", "label is missing"});
  check("a.svm", "cat 0:1\n", "", {"line 1, column 1", "not a number"});
  check("a.svm", "1 qid:1 0:1\n0 qid:2 0:1\n0 qid:1 0:1\n", "", {"line 3", "comes back"});
  folder.write("wide.svm", "1 0:1\n1 5:1\n");
  check("a.svm", "1 0:1\n0 0:2\n", "--test wide.svm",
        {"wide.svm, line 2", "index 5", "--features"});
  folder.write("b.query", "1\n2\n");
  check("b.svm", "1 0:1\n0 0:2\n", "", {"b.query add up to 3", "2 rows"});
  check("a.txt", "1 0:1\n0 0:2\n", "--label y", {"--format libsvm"});
  check("a.csv", "1,0.5\n0,0.25\n", "--label 1", {"--no-header"});
  check("a.csv", "x,y\n1,0\n2,1\nsoon,0\n", "--label y", {"line 4", "\"x\"", "soon"});
  check("a.csv", "x,y\n1,0\n2,1\n3,oops\n", "--label y --loss softmax", {"line 4", "oops"});
  check("a.csv", "x,y\n1,0\n2,-1\n", "--label y --loss poisson", {"line 3", "at least 0"});
}

}  // namespace test
