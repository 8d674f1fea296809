#include <spinney/model.hpp>
#include <string>

#include "cli/columns.hpp"
#include "examples/program.hpp"
#include "support/stored.hpp"

namespace test {

TEST_CASE("the program trains the iris example and predicts with full precision", "[examples]") {
  const TemporaryFolder folder;
  const Outcome trained = run_program(
      folder,
      "train \"$DATA/iris_train.csv\" --label species --test \"$DATA/iris_test.csv\" --out model "
      "--rounds 2 --leaves 2 --learning-rate 1 --l2 0");
  REQUIRE(trained.succeeded);
  check_contains(trained.out,
                 {"loss: softmax", "test log loss: 0.157009", "test accuracy: 0.933333"});

  const Model model = Model::load(folder / "model");
  const Eigen::MatrixXd X = cli::read_features(cli::CsvFile(SPINNEY_EXAMPLE_DATA "/iris_test.csv"),
                                               model.schema().features);
  const auto printed = [&](const std::string& flag, const std::string& prefix) {
    REQUIRE(run_program(folder, "predict model \"$DATA/iris_test.csv\"" + flag).succeeded);
    const std::vector<Feature> columns{
        {prefix + "setosa"}, {prefix + "versicolor"}, {prefix + "virginica"}};
    return cli::read_features(cli::CsvFile(folder / "out"), columns);
  };
  CHECK((printed("", "p_") == model.predict(X)));
  CHECK((printed(" --raw", "score_") == model.predict(X, {.raw = true})));
}

TEST_CASE("the program prints SHAP values and writes reports, for any model", "[examples]") {
  const TemporaryFolder folder;
  const std::string rows = " \"$DATA/iris_test.csv\"";
  REQUIRE(
      run_program(folder, "train" + rows + " --label species --out model --min-rows 5").succeeded);
  const Outcome explained = run_program(folder, "shap model" + rows);
  CHECK(explained.out.starts_with("shap_setosa_sepal_length,shap_setosa_sepal_width,"));
  check_contains(explained.out, {"shap_virginica_petal_width,base_virginica\n"});
  const Eigen::MatrixXd values = columns_of(cli::CsvFile(folder / "out"), "");
  REQUIRE(run_program(folder, "predict model --raw" + rows).succeeded);
  CHECK(worst_error(values.rightCols(5).rowwise().sum(),
                    columns_of(cli::CsvFile(folder / "out"), "score_virginica")) < 1e-13);

  REQUIRE(run_program(folder, "convert model --to lightgbm --out model.txt").succeeded);
  for (const std::string model : {"model", "model.txt"}) {
    REQUIRE(run_program(folder, ("report --out page " + model).append(rows)).succeeded);
    check_contains(read_file(folder / "page"), {"id=audit", "id=confusion", "versicolor"});
  }
  REQUIRE(run_program(folder, "report --out page --metric f1 model" + rows).succeeded);
  check_contains(read_file(folder / "page"), {"fall in F1"});
  check_contains(run_program(folder, "report --out page --metric odd model" + rows).errors,
                 {"\"odd\" is not one of rmse"});
  folder.write("more.csv",
               "id,sepal_length,sepal_width,petal_length,petal_width,kind\n1,5,3,1,0,setosa\n");
  check_contains(run_program(folder, "report model more.csv --out page").errors,
                 {"no labels", "Saved"});
  // LightGBM's own files do not name the label.
  folder.write("model.txt", edited(read_file(folder / "model.txt"), "spinney_notes=", "other="));
  check_contains(run_program(folder, "report model.txt more.csv --out page").errors, {"--label"});
  CHECK(run_program(folder, "report model.txt more.csv --out page --label kind").succeeded);
  check_contains(run_program(folder, "report model more.csv --out more.csv").errors, {"overwrite"});
}

TEST_CASE("the letter data reaches LightGBM's test loss", "[examples]") {
  const TemporaryFolder folder;
  const Outcome outcome = run_program(folder,
                                      "train \"$DATA/letter_train.csv.gz\" --label letter --test "
                                      "\"$DATA/letter_test.csv.gz\" --out model");
  REQUIRE(outcome.succeeded);
  const std::string label = "test log loss: ";
  CHECK(std::stod(outcome.out.substr(outcome.out.find(label) + label.size())) <= 1.03 * 0.1259);
}

TEST_CASE("columns are matched by name, and categories by label", "[examples]") {
  const TemporaryFolder folder;
  std::string rows = "colour,size,w,y\n";
  for (int i = 0; i < 30; ++i) rows += "red,1,1,=yes\nblue,2,2,=no\ngreen,inf,1,=no\n";
  folder.write("train.csv", rows);
  REQUIRE(run_program(folder, "train train.csv --label y --weight w --out model").succeeded);
  folder.write("a.csv", "colour,size\nred,1\nblue,2\n,1\n");
  folder.write("b.csv", "note,size,colour\nx,1,red\ny,2,blue\nz,1,mauve\n");
  const Outcome outcome = run_program(folder, "predict model a.csv");
  CHECK(outcome.out.starts_with("p_=yes\n0.9"));
  CHECK(run_program(folder, "predict model b.csv").out == outcome.out);
}

TEST_CASE("the program takes every format, and converts between them", "[examples]") {
  const TemporaryFolder folder;
  folder.write("rows.csv", "colour,size,zeros,gaps,first one\ngrün,31.0,0,,1\nred,64,1,2,-1\n");
  const Eigen::Matrix<double, 2, 5> codes{{1, math::nan, 0, 4, 1}, {-1, 2, 1, 7, 0}};
  const auto check = [&](const std::string& model, const std::string& original) {
    REQUIRE(run_program(folder, "predict '" + model + "' rows.csv --rounds 2").succeeded);
    const std::vector<Feature> columns{{"prediction"}};
    CHECK((cli::read_features(cli::CsvFile(folder / "out"), columns) ==
           load_any_model(original).predict(codes, {.rounds = 2})));
  };
  for (const char* name : {"pandas-xgboost-3.4.2.ubj", "pandas-lightgbm-4.7.0.txt"}) {
    check(peer_models + name, peer_models + name);
    REQUIRE(run_program(folder, "convert '" + peer_models + name + "' --to spinney --out own")
                .succeeded);
    check("own", peer_models + name);
  }
  REQUIRE(run_program(folder, "convert own --to lightgbm --out text").succeeded);
  check("text", folder / "own");
}

TEST_CASE("features with no names are matched by their stand-in names, or in order", "[examples]") {
  const TemporaryFolder folder;
  const auto predict = [&](const std::string& rows, const std::string& flags = "") {
    folder.write("rows.csv", rows);
    return run_program(folder,
                       "predict '" + peer_models + "dart-xgboost-3.4.2.json' rows.csv" + flags);
  };
  const Outcome in_order = predict("a,b,c,d,e\n1,-2,0,31,4\n");
  REQUIRE(in_order.succeeded);
  CHECK(predict("y,f4,f3,f2,f1,f0\n9,4,31,0,-2,1\n").out == in_order.out);
  CHECK(predict("Column_1,Column_0,Column_2,Column_3,Column_4\n-2,1,0,31,4\n").out == in_order.out);
  CHECK(predict("y,a,b,c,d,e\n9,1,-2,0,31,4\n", " --ignore y").out == in_order.out);
  check_contains(predict("y,a,b,c,d,e\n9,1,-2,0,31,4\n").errors, {"no names", "--ignore"});
  check_contains(predict("1,-2,0,31,4\n1,-2,0,31,4\n").errors, {"needs a header"});
}

TEST_CASE("a refusal names its cause, exits non-zero and loses nothing", "[examples]") {
  const TemporaryFolder folder;
  folder.write("data.csv", "x,y\n1,0\n2,1\n3,2\n");
  folder.write("other.csv", "z\n1\n");
  REQUIRE(run_program(folder, "train data.csv --label y --out model").succeeded);
  const std::string model = read_file(folder / "model");
  const auto check = [&](const std::string& arguments, std::string_view cause) {
    const Outcome outcome = run_program(folder, arguments);
    CHECK_FALSE(outcome.succeeded);
    CHECK(outcome.out.empty());
    check_contains(outcome.errors, {cause});
    CHECK(read_file(folder / "model") == model);
  };
  check("train absent.csv --label y --out model", "absent.csv");
  check("train data.csv --out model", "--label");
  check("train data.csv --label y --out model --loss binary", "3 distinct labels");
  check("train data.csv --label y --out model --leaves 1", "leaves");
  check("train data.csv --label y --out model --test other.csv", "other.csv has no column");
  check("train data.csv --label y --out absent/model", "folder does not exist");
  check("train data.csv --label y --out ./data.csv", "overwrite");
  check("predict data.csv data.csv", "not a spinney, LightGBM or XGBoost model");
  check("convert model --to lightgbm --out model", "overwrite");
  check("convert model --to pmml --out new", "--to");
  check("predict model other.csv", "no column \"x\"");
  check("predict model data.csv >/dev/full", "standard output");
}

}  // namespace test
