#include "fuzz/targets.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <spinney/any_model.hpp>
#include <spinney/explain/audit.hpp>
#include <spinney/explain/draw_tree.hpp>
#include <spinney/explain/importance.hpp>
#include <spinney/explain/shap.hpp>
#include <spinney/model/sparse_indices.hpp>
#include <spinney/onnx.hpp>
#include <spinney/table/columns.hpp>
#include <stdexcept>
#include <string>

#include "cli/libsvm.hpp"
#include "cli/refusal.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"

namespace fuzz {
namespace {

using namespace spinney;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// Whether `work` finished, and did not refuse the model.
template <class Work>
bool is_accepted(const Work& work) try {
  work();
  return true;
} catch (const Error&) {
  return false;
}

/// Special values, and those at and beside the model's own thresholds and categories.
test::RowsOf<double> rows_for(const Model& model) {
  test::RowsOf<double> X = test::probes(17, model.features());
  int next = 0;
  for (const Tree& tree : model.trees()) {
    for (const Node& node : tree.nodes) {
      if (node.feature >= X.cols()) continue;  // a derived column
      const double x = node.category_count > 0 ? tree.left_categories(node).back() : node.threshold;
      X(next++ % 13, node.feature) = x;
      X(next++ % 13, node.feature) = std::nextafter(x, math::infinity);
    }
  }
  return X;
}

void check_predictions(const Model& model, const test::RowsOf<double>& X) {
  const Eigen::MatrixXd raw = model.predict(X, {.raw = true}, {.threads = 1});
  if (model.rounds() > 0) {
    require(raw == test::plain_scores(model.forest(), X, model.rounds()),
            "a batch has the plain walk's scores");
  }
  Eigen::RowVectorXd out(model.outputs());
  const std::span room(out.data(), model.outputs());
  for (const Isa isa : test::supported_isas()) {
    const Model held = model.with_isa(isa);
    require(raw == held.predict(X, {.raw = true}, {.threads = 1}), "all kernels agree");
    for (int i = 0; i < X.rows(); i += 3) {
      held.predict_row(std::span(&X(i, 0), model.features()), room, {.raw = true});
      require(out == raw.row(i), "one row has the batch's scores");
    }
    held.predict_row(SparseRow<double>{}, room, {.offsets = 0.0});
  }
  (void)model.predict(X.cast<float>(), {.offsets = 0.0}, {.threads = 1});
  (void)model.predict_leaves(X, {}, {.threads = 1});
  if (model.classes() == 0) return;
  require(model.predict_class(X, {.offsets = 0.0}, {.threads = 1}).maxCoeff() < model.classes(),
          "a class exists");
}

void check_saving(const Model& model) {
  const auto bytes = model.to_bytes();
  require(Model::from_bytes(bytes).to_bytes() == bytes, "a second save equals the first");
  require(!onnx_bytes(model).empty(), "it can be saved as ONNX");
  if (!model.forest().derived.empty()) return;
  for (const Tree& tree : model.trees()) {
    // LightGBM's sets are bits, so they may rightly take as much as the limit of 2 GiB.
    if (!tree.categories.empty() && std::ranges::max(tree.categories) > 1 << 16) return;
  }
  (void)model.conversion_warnings(Format::lightgbm);
  if (!model.schema().sparse_indices.empty()) return;  // LightGBM lists all the millions of columns
  std::vector<std::byte> text;
  if (!is_accepted([&] { text = model.to_bytes(Format::lightgbm); })) return;
  require(Model::from_bytes(text).features() == model.features(), "what is exported loads");
}

void explain(const Model& model, const test::RowsOf<double>& X) {
  const Execution alone{.threads = 1};
  (void)mean_gain_importance(model);
  if (!model.trees().empty()) (void)(tree_text(model, 0) + tree_dot(model, 0));
  is_accepted([&] {
    const Eigen::MatrixXd batch = shap_values(model, X.topRows(2), alone);
    Explainer explainer(model);
    const auto one = explainer.shap_values(std::span(&X(1, 0), model.features()));
    for (int c = 0; c < batch.cols(); ++c)
      require(one[c] == batch(1, c) || math::is_nan(one[c]), "one row has the batch's SHAP values");
  });
  is_accepted([&] { return audit_gain(model, {X.topRows(2), {1, 1}}, {}, alone); });
}

void check_model(std::string_view bytes, Library maker) {
  std::optional<Model> model;
  try {
    if (detail::maker_of(bytes) != maker) return;
    model = load_any_model(std::as_bytes(std::span(bytes)));
  } catch (const Error& error) {
    return require(error.code() == ErrorCode::invalid_model, "a refusal is of the model");
  }
  // A few bytes may rightly claim a million features, whose rows would not fit the memory cap.
  if (std::int64_t{model->features()} * model->outputs() > 20'000) {
    std::vector<double> out(model->outputs());
    return model->predict_row(SparseRow<float>{}, out, {.offsets = 0.0});
  }
  (void)model->warnings();
  is_accepted([&] { return model->with_category_labels({{model->schema().features[0].name}}); });
  const test::RowsOf<double> X = rows_for(*model);
  check_predictions(*model, X);
  check_saving(*model);
  explain(*model, X);
}

/// A table and a request read a cell alike, or both refuse it.
void check_requests(const Model& model, const Columns& table,
                    std::span<const std::vector<std::string>> columns) {
  Eigen::MatrixXd X;
  const bool is_read = is_accepted([&] { X = table.read(model.inputs()).X; });
  NamedRow request(model.inputs(), {.names = OnUnknown::count});
  for (std::size_t row = 0; row < table.rows(); ++row) {
    request.clear();
    const bool is_set = is_accepted([&] {
      for (const auto& column : columns) request.set(column[0], column[row + 1]);
    });
    (void)request.warnings();
    for (int j = 0; is_read && is_set && j < X.cols(); ++j) {
      const double value = request.values()[j];
      require(math::is_nan(value) ? math::is_nan(X(row, j)) : value == X(row, j),
              "a request has the table's values");
      (void)spelling::iso_text(value, model.schema().features[j].notation);
    }
    require(
        is_set || !is_read || std::ranges::any_of(model.schema().features, &Feature::categorical),
        "a request takes the numbers and dates that a table does");
  }
}

}  // namespace

void spinney_model(std::string_view bytes) {
  namespace native = detail::native;
  check_model(bytes, Library::spinney);
  if (bytes.size() < native::header_bytes + native::checksum_bytes) return;
  const std::string_view body = bytes.substr(
      native::header_bytes, bytes.size() - native::header_bytes - native::checksum_bytes);
  for (std::uint32_t version = 1; version <= native::latest_version; ++version) {
    const std::string file = native::framed(version, body);
    if (file != bytes) check_model(file, Library::spinney);
  }
}

void lightgbm_model(std::string_view bytes) { check_model(bytes, Library::lightgbm); }
void xgboost_model(std::string_view bytes) { check_model(bytes, Library::xgboost); }
void catboost_model(std::string_view bytes) { check_model(bytes, Library::catboost); }

void libsvm_rows(std::string_view bytes) {
  cli::LibsvmRows rows{.notes = {"rows.svm", {"label", "qid"}, {}},
                       .first_index = static_cast<int>(bytes.size() % 2)};
  for (std::size_t line = 1; !bytes.empty(); ++line) {
    try {
      cli::read_libsvm_line(detail::take_line(bytes), line, rows);
    } catch (const cli::Refusal& refusal) {
      require(std::string_view(refusal.what()).starts_with(detail::concat("rows.svm, line ", line)),
              "a refusal names its line");
    }
  }
  const std::set<std::int32_t> used(rows.features.begin(), rows.features.end());
  const cli::SparseRows X = rows.matrix(sparse_schema({used.begin(), used.end()}));
  require(std::cmp_equal(X.rows(), rows.notes.rows()), "each row has its notes");
  for (int i = 0; i < X.rows(); ++i) {
    const std::span features(X.innerIndexPtr() + X.outerIndexPtr()[i],
                             X.innerIndexPtr() + X.outerIndexPtr()[i + 1]);
    require(std::ranges::adjacent_find(features, std::greater_equal<>{}) == features.end() &&
                (features.empty() || (features.front() >= 0 && features.back() < X.cols())),
            "a row's features rise, and lie within the matrix");
  }
}

void named_values(std::string_view bytes) {
  std::vector<std::vector<std::string>> columns;  // each has its name, and then its cells
  for (std::size_t row = 0; !bytes.empty(); ++row) {
    std::string_view line = detail::take_line(bytes);
    while (row == 0 && !line.empty() && columns.size() < 8)
      columns.push_back({std::string(detail::take_until(line, '\t'))});
    for (std::size_t j = 0; row > 0 && j < columns.size(); ++j)
      columns[j].emplace_back(detail::take_until(line, '\t'));
  }
  if (columns.empty() || columns[0].size() < 2) return;
  Columns table;
  Columns first_half;
  const bool are_named = is_accepted([&] {
    for (const std::vector<std::string>& column : columns) {
      table.add_text(column[0], std::span(column).subspan(1));
      first_half.add_text(column[0], std::span(column).subspan(1, column.size() / 2));
    }
  });
  if (!are_named) return;
  Schema schema;
  if (!is_accepted([&] { schema = first_half.schema(); })) return;
  if (columns.size() % 2 == 0) schema.features[0] = {columns[0][0]};  // numbers
  if (columns.size() % 3 == 0) schema.missing_marks = {columns[0][1]};
  check_requests(Model({.schema = schema, .start_scores = {0}}), table, columns);
}

}  // namespace fuzz
