// Models that the peers trained on pandas data frames, given the frames' own values.

#include <cmath>
#include <sstream>
#include <string>

#include "examples/program.hpp"
#include "support/models.hpp"

namespace test {
namespace {

std::string seed(const std::string& name) {
  return "'" SPINNEY_TEST_FOLDER "/fuzz/seeds/" + name + "' ";
}

/// The predictions as whole numbers, and then whatever the program said.
std::string rounded_predictions(const std::string& arguments, const std::string& rows) {
  const TemporaryFolder folder;
  folder.write("rows.csv", rows);
  const Outcome outcome = run_program(folder, "predict " + arguments + " rows.csv");
  std::istringstream lines(outcome.out.substr(outcome.out.find('\n') + 1));
  std::string text;
  for (double x = 0; lines >> x;) text += std::to_string(std::lround(x)) + ' ';
  return text + outcome.errors;
}

}  // namespace

TEST_CASE("an imported model reads its frame's labels, or asks what they are", "[examples]") {
  // The label was 10 times the code of shop, plus that of size, which is ordered.
  const std::string ordered = seed("ordered-lightgbm.txt");
  CHECK(rounded_predictions(ordered, "shop,size\n10,1\n20,1\n30,1\n30,3\n") == "0 10 20 22 ");
  CHECK(rounded_predictions("--codes " + ordered, "shop,size\n1,0\n2,2\n") == "10 22 ");

  // The same, with sizes S, M and L and a column of 0 and 1 that could be their codes.
  const std::string unclear = seed("unclear_lists-lightgbm.txt");
  const std::string rows = "shop,size,flag\n10,S,0\n30,L,1\n";
  check_contains(rounded_predictions(unclear, rows),
                 {"spinney: ", "--category-columns", "--codes"});
  CHECK(rounded_predictions("--category-columns=size,shop --threads 1 " + unclear, rows) ==
        "0 22 ");

  // The same, but shop held the integers 0, 1 and 2, and was declared categorical.
  const std::string declared = seed("declared_integers-lightgbm.txt");
  check_contains(rounded_predictions(declared, "shop,size\n0,1\n"), {"spinney: ", "not fit"});
  CHECK(rounded_predictions("--category-columns size --threads 1 " + declared,
                            "shop,size\n0,1\n2,3\n") == "0 22 ");

  // In these the label was 10 times the code.
  CHECK(rounded_predictions(seed("unsigned_labels-xgboost.ubj"), "c\n7\n40000\n") == "0 10 ");
  const std::string cut = seed("cut_labels-xgboost.json");
  check_contains(rounded_predictions(cut, "c\nParis\n"),
                 {"spinney: ", "lost the labels", "--codes"});
  CHECK(rounded_predictions("--codes " + cut, "c\n0\n3\n") == "0 30 ");
}

TEST_CASE("early stopping is mentioned only if later rounds are used", "[examples]") {
  const std::string model = seed("stopped_early-xgboost.json");
  const std::string rows = "C:\\users\n1\n";
  check_contains(rounded_predictions(model, rows), {"warning: ", "set --rounds to 1"});
  CHECK(rounded_predictions("--rounds 1 " + model, rows) == "10 ");
}

TEST_CASE("a conversion to LightGBM predicts the same, or is refused", "[examples]") {
  const TemporaryFolder folder;
  const auto convert = [&](const std::string& rows, const std::string& flags) {
    std::string table = "x,o,y\n";
    for (int i = 0; i < 50; ++i) table += rows;
    folder.write("rows.csv", table);
    REQUIRE(run_program(folder, "train rows.csv --label y --out model " + flags).succeeded);
    return run_program(folder, "convert model --to lightgbm --out text");
  };
  for (const char* rows : {"1e-49,0,0\n2e-49,0,1\n", "-1e-49,0,0\n1e-49,0,1\n"}) {
    check_contains(convert(rows, "").errors, {"spinney: ", "(x)", "as zero"});
  }
  const auto check = [&](const char* rows, const char* flags, std::string_view caveat) {
    check_contains(convert(rows, flags).errors, {"warning: ", caveat});
    const Outcome converted = run_program(folder, "predict text rows.csv");
    REQUIRE(converted.succeeded);
    CHECK(converted.out == run_program(folder, "predict model rows.csv").out);
  };
  check("0,0,0\n1,0,10\n0,100,100\n1,100,110\n", "--offset o", "trained with, \"o\"");
  check("0,1,1\n1,2,9\n", "--loss poisson --exposure o", "logarithm of \"o\"");
  check("-999,0,9\n1,0,0\n2,0,9\n", "--missing=-999", "\"-999\"; give it NaN");
  check("2020-01-01,0,0\n2021-01-01,0,9\n", "", "(x) as the seconds since 1970");
  check("a, c, 0\nb, d, 9\n", "", "space before the labels of column 1 (o),");
  check_contains(read_file(folder / "text"), {R"([["a", "b"], [" c", " d"]])"});
}

}  // namespace test
