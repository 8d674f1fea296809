// The library's sources are compiled in, so that the sanitizers and the heap's watch see them.
// tests/build/from_c tries the shared library itself.

#include <array>
#include <cstdlib>
#include <spinney/c_source.hpp>
#include <spinney/spinney.hpp>

#include "property/ways.hpp"
#include "spinney/c/model.cpp"
#include "spinney/c/train.cpp"
#include "support/files.hpp"
#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/models.hpp"

namespace test {
namespace {

using CModel = std::unique_ptr<spinney_model, decltype(&spinney_model_free)>;
using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

CModel c_model_of(const Model& model) {
  const std::vector<std::byte> bytes = model.to_bytes();
  spinney_model* handle = nullptr;
  REQUIRE(spinney_model_load_memory(bytes.data(), bytes.size(), &handle, nullptr) == 0);
  return {handle, spinney_model_free};
}

const spinney_info& c_info_of(const CModel& model) {
  const spinney_info* info = nullptr;
  REQUIRE(spinney_model_info(model.get(), &info, nullptr) == 0);
  return *info;
}

spinney_matrix c_matrix_of(const ByRows& X) {
  return {X.data(), std::size_t(X.size()), std::size_t(X.rows()), std::size_t(X.cols()), 0, 0, {},
          {}};
}

void check_c_error(int code, std::string_view cause, detail::Callback<int(spinney_error**)> call) {
  spinney_error* error = nullptr;
  CHECK(call(&error) == code);
  CHECK(spinney_error_code(error) == code);
  check_contains(spinney_error_message(error), {cause});
  spinney_error_free(error);
  CHECK(call(nullptr) == code);
}

/// Three classes that the first column decides.
struct CTable {
  CTable() {
    for (int i = 0; i < X.rows(); ++i) {
      X.row(i) << i % 3, i % 7;
      y[i] = i % 3;
    }
    rows.features = c_matrix_of(X);
    rows.labels = {y.data(), 90};
    training.rows = &rows;
  }

  int train(const std::vector<spinney_option>& options, spinney_error** error = nullptr) {
    training.options = options.data();
    training.option_count = options.size();
    spinney_model* handle = nullptr;
    const int code = spinney_train(&training, &handle, error);
    model.reset(handle);
    return code;
  }

  ByRows X{90, 2};
  Eigen::VectorXd y{90};
  spinney_rows rows{};
  spinney_training training{};
  CModel model{nullptr, spinney_model_free};
};

}  // namespace

TEST_CASE("the C interface gives C++'s bits for every form of input", "[c]") {
  const Model model(random_forest(1, 3, 4, 9));
  const CModel own = c_model_of(model);
  Random random(2);
  ByRows X(20, 5);
  for (double& x : X.reshaped()) x = random.one_of({0.0, 0.0, 1.0, 3.5, -2.0});
  const ByRows expected = model.predict(X);
  ByRows out(20, 3);
  CHECK(spinney_model_predict(own.get(), X.data(), 20, 5, out.data(), nullptr) == 0);
  CHECK(out == expected);

  const Eigen::MatrixXf floats = X.cast<float>();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = X.sparseView();
  for (const spinney_matrix& matrix :
       {spinney_matrix{floats.data(), 100, 20, 5, SPINNEY_FLOAT, SPINNEY_COLUMN_MAJOR, {}, {}},
        {sparse.valuePtr(), std::size_t(sparse.nonZeros()), 20, 5, SPINNEY_DOUBLE,
         SPINNEY_SPARSE_ROWS, sparse.outerIndexPtr(), sparse.innerIndexPtr()}}) {
    out.setZero();
    CHECK(spinney_model_predict_matrix(own.get(), &matrix, nullptr, out.data(), 60, nullptr) == 0);
    CHECK(out == expected);
  }
  const spinney_matrix matrix = c_matrix_of(X);
  const spinney_predict_options options{1, 2, 1, {expected.data(), 60}};
  CHECK(spinney_model_predict_matrix(own.get(), &matrix, &options, out.data(), 60, nullptr) == 0);
  CHECK(out == model.predict(X, {.rounds = 2, .raw = true}) + expected);
  ByRows shap(20, 18);
  CHECK(spinney_model_shap_values(own.get(), &matrix, 1, shap.data(), 360, nullptr) == 0);
  CHECK(shap == shap_values(model, X));

  const Eigen::VectorXf first = floats.row(0);
  const std::array<double, 3> no_offsets{};
  const spinney_predict_options with_offsets{0, 0, 0, {no_offsets.data(), 3}};
  std::size_t likeliest = 9;
  const HeapWatch heap;
  spinney_model_predict_row(own.get(), X.data(), 5, &with_offsets, &out(0, 0), 3, nullptr);
  spinney_model_predict_float_row(own.get(), first.data(), 5, nullptr, &out(1, 0), 3, nullptr);
  spinney_model_predict_sparse_row(own.get(), sparse.innerIndexPtr(), sparse.valuePtr(),
                                   sparse.outerIndexPtr()[1], nullptr, &out(2, 0), 3, nullptr);
  spinney_model_class_of(own.get(), out.data(), 3, &likeliest, nullptr);
  CHECK(heap.allocations() == 0);
  CHECK(out.topRows(3) == expected.row(0).replicate(3, 1));
  CHECK(std::cmp_equal(likeliest, model.predict_class(X)[0]));
}

TEST_CASE("every way to train gives its bits through the C interface and as a C file", "[c]") {
  std::string source = R"(#include <stdio.h>
#define RUN(m, rows) \
  for (int i = 0; i < rows; ++i) { \
    double x[m##_FEATURES], out[m##_OUTPUTS]; \
    if (fread(x, sizeof x, 1, stdin) != 1) return 1; \
    m##_predict(x, out); \
    fwrite(out, sizeof out, 1, stdout); \
  }
)";
  std::string calls, given, expected;
  const auto bytes_of = [](const ByRows& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       values.size() * sizeof(double));
  };
  for (int seed = 0; seed < trials(60); ++seed) {
    CAPTURE(seed);
    const Trial trial = random_trial(seed);
    const std::optional<Model> model = attempt(trial, trial.X).model;
    if (!model) continue;
    const ByRows X = trial.X;
    const ByRows predictions = model->predict(X, {.offsets = 0});
    const double none = 0;
    const spinney_predict_options options{0, 0, 0, {&none, 1}};
    const spinney_matrix matrix = c_matrix_of(X);
    ByRows out(X.rows(), model->outputs());
    REQUIRE(spinney_model_predict_matrix(c_model_of(*model).get(), &matrix, &options, out.data(),
                                         out.size(), nullptr) == 0);
    REQUIRE((out == predictions));

    source += c_source(*model, detail::concat("m", seed));
    calls += detail::concat("RUN(m", seed, ", ", X.rows(), ")\n");
    given += bytes_of(X);
    expected += bytes_of(predictions);
  }
  const TemporaryFolder folder;
  folder.write("all.c", source + "int main(void) {\n" + calls + "return 0;\n}\n");
  folder.write("given", given);
  const std::string command = "cd '" + folder / "" + "' && cc all.c && ./a.out <given >found";
  REQUIRE(std::system(command.c_str()) == 0);
  CHECK((read_file(folder / "found") == expected));
}

TEST_CASE("the C interface loads any format, saves, and gives the schema", "[c]") {
  const std::string path = peer_models + "pandas-xgboost-3.4.2.json";
  const Model model = load_any_model(path);
  spinney_model* handle = nullptr;
  REQUIRE(spinney_model_load(path.c_str(), &handle, nullptr) == 0);
  const CModel own(handle, spinney_model_free);
  const spinney_info& info = c_info_of(own);
  CHECK(detail::c_interface::schema_of({info.features, info.feature_count}).features ==
        model.schema().features);
  CHECK((info.rounds == model.rounds() && info.loss == model.origin().objective));

  const TemporaryFolder folder;
  CHECK(spinney_model_save(handle, (folder / "m").c_str(), nullptr) == 0);
  std::size_t size = 0;
  CHECK(spinney_model_save_memory(handle, nullptr, 0, &size, nullptr) == 0);
  std::string bytes(size, ' ');
  check_c_error(SPINNEY_ERROR_ARGUMENT, "capacity is 5", [&](spinney_error** error) {
    return spinney_model_save_memory(handle, bytes.data(), 5, &size, error);
  });
  CHECK(spinney_model_save_memory(handle, bytes.data(), size, &size, nullptr) == 0);
  CHECK(bytes == read_file(folder / "m"));
  CHECK(model_from(bytes).forest() == model.forest());

  REQUIRE(spinney_model_with_category_columns(own.get(), nullptr, 0, &handle, nullptr) == 0);
  const CModel coded(handle, spinney_model_free);
  for (std::size_t j = 0; j < info.feature_count; ++j)
    CHECK(c_info_of(coded).features[j].label_count == 0);
}

TEST_CASE("a request through the C interface is read by name, and outlives its model", "[c]") {
  Forest forest = random_forest(3, 1, 9, 9, 2);
  forest.schema.features = {{"age"}, {"city", true, {"Bergen", "Oslo"}}};
  const Model model(forest);
  spinney_request* request = nullptr;
  REQUIRE(spinney_request_create(c_model_of(model).get(), 0, &request, nullptr) == 0);
  double out = 0;
  {
    const HeapWatch heap;
    spinney_request_set_text(request, "city", "Oslo", nullptr);
    spinney_request_set_number(request, "age", 3, nullptr);
    spinney_request_predict(request, nullptr, &out, 1, nullptr);
    CHECK(heap.allocations() == 0);
  }
  CHECK(out == model.predict(Eigen::RowVector2d(3, 1))(0, 0));

  spinney_request_clear(request, nullptr);
  spinney_request_set_number(request, "aeg", 3, nullptr);
  spinney_request_set_text(request, "city", "Rome", nullptr);
  std::size_t names = 0;
  std::size_t categories = 0;
  spinney_request_count_unknown(request, &names, &categories, nullptr);
  CHECK((names == 1 && categories == 1));
  check_c_error(SPINNEY_ERROR_DATA, "aeg", [&](spinney_error** error) {
    return spinney_request_predict(request, nullptr, &out, 1, error);
  });
  spinney_request_free(request);
}

TEST_CASE("null pointers and wrong sizes are errors in the C interface", "[c]") {
  const CModel own = c_model_of(Model(random_forest(1, 1, 1, 3, 2)));
  std::array<double, 4> x{};
  spinney_model* handle = own.get();
  constexpr int argument = SPINNEY_ERROR_ARGUMENT;
  using Out = spinney_error**;
  check_c_error(argument, "path", [&](Out e) { return spinney_model_load(nullptr, &handle, e); });
  CHECK(handle == nullptr);
  check_c_error(argument, "out", [&](Out e) { return spinney_model_load("m", nullptr, e); });
  check_c_error(SPINNEY_ERROR_IO, "no such",
                [&](Out e) { return spinney_model_load("no such", &handle, e); });
  check_c_error(SPINNEY_ERROR_MODEL, "",
                [&](Out e) { return spinney_model_load_memory("abc", 3, &handle, e); });
  check_c_error(argument, "training", [&](Out e) { return spinney_train(nullptr, &handle, e); });
  check_c_error(argument, "request", [&](Out e) { return spinney_request_clear(nullptr, e); });

  const auto check_batch = [](int code, std::string_view cause, const spinney_model* model,
                              const double* rows, std::size_t count, std::size_t columns,
                              double* out) {
    check_c_error(code, cause, [&](Out e) {
      return spinney_model_predict(model, rows, count, columns, out, e);
    });
  };
  check_batch(argument, "model", nullptr, x.data(), 1, 2, x.data());
  check_batch(argument, "values", own.get(), nullptr, 1, 2, x.data());
  check_batch(argument, "out", own.get(), x.data(), 1, 2, nullptr);
  check_batch(argument, "matrix is", own.get(), x.data(), SIZE_MAX / 2 + 2, 2, x.data());
  check_batch(SPINNEY_ERROR_DATA, "2 features", own.get(), x.data(), 1, 3, x.data());
  CHECK(spinney_model_predict(own.get(), nullptr, 0, 2, nullptr, nullptr) == 0);
  check_c_error(argument, "out_count is 2", [&](Out e) {
    return spinney_model_predict_row(own.get(), x.data(), 2, nullptr, x.data(), 2, e);
  });

  const auto check_sparse = [&](std::string_view cause, std::array<int, 3> starts,
                                std::array<int, 2> columns) {
    const spinney_matrix matrix{x.data(),      2, 2, 2, 0, SPINNEY_SPARSE_ROWS, starts.data(),
                                columns.data()};
    check_c_error(argument, cause, [&](Out e) {
      return spinney_model_predict_matrix(own.get(), &matrix, nullptr, x.data(), 2, e);
    });
  };
  check_sparse("row_starts", {0, 3, 2}, {0, 1});
  check_sparse("row 1", {0, 1, 2}, {0, 2});
  check_sparse("row 0", {0, 2, 2}, {1, 0});

  const std::vector<std::byte> bytes = own->model.to_bytes();
  check_c_error(SPINNEY_ERROR_MEMORY, "memory", [&](Out e) {
    const HeapWatch first_fails(0);
    return spinney_model_load_memory(bytes.data(), bytes.size(), &handle, e);
  });
}

TEST_CASE("the C interface trains as C++ does, validates, continues and cancels", "[c]") {
  CTable c;
  c.training.validation = &c.rows;
  REQUIRE(c.train({{"rounds", "4"}, {"tree.max_leaves", "2"}, {"metric", "error"}}) == 0);
  const Fit fit = train(Dataset(c.X, c.y), Softmax{3}, {.rounds = 4, .tree = {.max_leaves = 2}});
  CHECK(c.model->model.forest().trees == fit.model.forest().trees);
  CHECK(c_info_of(c.model).metric == std::string("error rate"));
  CHECK(c_info_of(c.model).metric_value == 0);

  const CModel first = std::move(c.model);
  c.training.start_from = first.get();
  c.training.on_progress = [](void* /*context*/, const spinney_progress* progress) {
    return progress->rounds_done == 2 && progress->metric_value > 0 ? 1 : 0;
  };
  REQUIRE(c.train({}) == 0);
  CHECK((c_info_of(c.model).rounds == 6 && c_info_of(c.model).was_cancelled == 1));

  CTable named;
  std::vector<const char*> texts;
  for (const double label : named.y) texts.push_back(label == 0 ? "yes" : "no");
  named.rows.labels = {};
  named.rows.text_labels = texts.data();
  named.rows.text_label_count = 90;
  REQUIRE(named.train({{"rounds", "1"}, {"tree.min_rows", "500"}}) == 0);
  CHECK(c_info_of(named.model).class_labels[1] == std::string("yes"));
  CHECK(c_info_of(named.model).warning_count > 0);
}

TEST_CASE("the C interface trains automatically, and refuses options by name", "[c]") {
  CTable c;
  const auto check = [&](std::string_view cause, const std::vector<spinney_option>& options) {
    check_c_error(SPINNEY_ERROR_OPTION, cause,
                  [&](spinney_error** e) { return c.train(options, e); });
  };
  check("no option \"leaves\"", {{"leaves", "3"}});
  check("max_bins cannot be \"many\"", {{"max_bins", "many"}});
  check("effort needs the option auto", {{"effort", "1"}});
  check("rounds cannot be used with auto", {{"rounds", "1"}, {"auto", "true"}});

  c.training.on_progress = [](void* /*context*/, const spinney_progress* progress) {
    return progress->share_done > 0.05 ? 1 : 0;
  };
  REQUIRE(c.train({{"auto", "true"}, {"effort", "1"}, {"loss", "l2"}, {"threads", "1"}}) == 0);
  CHECK(c.model->model.origin().method == TrainingMethod::blend);
  CHECK(c_info_of(c.model).metric == std::string("RMSE"));
  CHECK(c_info_of(c.model).metric_value < 0.82);  // that of the best constant
}

}  // namespace test
