// Loading, saving, predicting and explaining.

#include <numeric>
#include <spinney/any_model.hpp>
#include <spinney/c_source.hpp>
#include <spinney/explain/report.hpp>
#include <spinney/explain/shap.hpp>
#include <spinney/fit/refit.hpp>
#include <spinney/loss/catalogue.hpp>
#include <spinney/onnx.hpp>
#include <spinney/table/labelled_rows.hpp>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::LabelledRows, spinney::MatrixView, spinney::Model, spinney::Numbers;

Model from_bytes(const nb::bytes& bytes) {
  const std::span content(static_cast<const std::byte*>(bytes.data()), bytes.size());
  const nb::gil_scoped_release unlocked;
  return spinney::load_any_model(content);
}

nb::bytes to_bytes(const Model& model) {
  const std::vector<std::byte> bytes = model.to_bytes();
  return nb::bytes(bytes.data(), bytes.size());
}

/// Returns the warnings of what the format cannot hold.
nb::list save(const Model& model, const std::filesystem::path& path, const std::string& format,
              const std::string& prefix) {
  if (format == "onnx") {
    spinney::save_onnx(model, path);
    return messages_of(spinney::onnx_warnings(model));
  }
  if (format == "c") {
    spinney::save_c(model, path, prefix);
    return messages_of(spinney::c_warnings(model));
  }
  if (format != "spinney" && format != "lightgbm") {
    throw nb::value_error(("format must be spinney, lightgbm, onnx or c, not " + format).c_str());
  }
  const auto own = format == "spinney" ? spinney::Format::spinney : spinney::Format::lightgbm;
  model.save(path, own);
  return messages_of(model.conversion_warnings(own));
}

Eigen::MatrixXd predict(const Model& model, const MatrixView& X, bool raw,
                        const spinney::Offsets& offsets, int threads) {
  Eigen::MatrixXd result(static_cast<Eigen::Index>(X.rows()), model.outputs());
  model.predict_into(X, result, {.raw = raw, .offsets = offsets}, {.threads = threads});
  return result;
}

Eigen::MatrixXi predict_leaves(const Model& model, const MatrixView& X, int threads) {
  return model.predict_leaves(X, {}, {.threads = threads});
}

/// Rows x features, whatever the form of the matrix.
Eigen::MatrixXd feature_values(const Model& model, const MatrixView& X) {
  std::vector<std::uint32_t> rows(X.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  Eigen::MatrixXd values(std::ssize(rows), model.features());
  const std::vector<std::int32_t>& indices = model.schema().sparse_indices;
  const double absent = model.forest().absent_value();
  if (std::cmp_equal(X.columns(), model.features())) {
    X.read(rows, {0, X.columns()}, absent, values.data(), rows.size());
    return values;
  }
  for (Eigen::Index feature = 0; const std::size_t column : indices)
    X.read(rows, {column, column + 1}, absent, values.col(feature++).data(), rows.size());
  return values;
}

nb::str report(const Model& model, const LabelledRows& rows, const std::string& title,
               int threads) {
  std::string page;
  {
    const nb::gil_scoped_release unlocked;
    page = spinney::html_report(model, rows, {.title = title}, {.threads = threads});
  }
  return text_of(page);
}

Model refit(const Model& model, const LabelledRows& rows, std::optional<double> learning_rate,
            std::optional<double> l2, int threads) {
  return spinney::refit(model, rows, {.learning_rate = learning_rate, .l2 = l2},
                        {.threads = threads});
}

spinney::LossParameters loss_parameters(const Model& model) {
  spinney::LossParameters parameters;
  parameters.adopt(model.origin().loss());
  return parameters;
}

nb::list feature_names(const Model& model) {
  nb::list names;
  for (const spinney::Feature& feature : model.schema().features) {
    if (!feature.name.empty()) names.append(text_of(feature.name));
  }
  return names;
}

nb::list category_labels(const Model& model) {
  nb::list lists;
  for (const spinney::Feature& feature : model.schema().features)
    lists.append(texts_of(feature.categories));
  return lists;
}

}  // namespace

void bind_model(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Model> model(module, "Model");
  model
      .def_static(
          "load", [](const Path& path) { return spinney::load_any_model(path); }, Unlocked())
      .def_static("from_bytes", from_bytes)
      .def("to_bytes", to_bytes)
      .def("save", save)
      .def("warnings", [](const Model& self) { return messages_of(self.warnings()); })
      .def("with_category_labels",
           [](const Model& self, const std::vector<std::string>& category_columns, bool codes) {
             return self.with_category_labels({category_columns, codes});
           })
      .def("first_rounds", &Model::first_rounds, Unlocked())
      .def_prop_ro("features", &Model::features)
      .def_prop_ro("outputs", &Model::outputs)
      .def_prop_ro("rounds", &Model::rounds)
      .def_prop_ro("feature_names", feature_names)
      .def_prop_ro("class_labels",
                   [](const Model& self) { return texts_of(self.schema().class_labels); })
      .def_prop_ro("category_labels", category_labels)
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("class_threshold",
                   [](const Model& self) { return self.forest().class_threshold; })
      .def_prop_ro("output_names", &Model::output_names)
      .def_prop_ro("loss_name", [](const Model& self) { return name(self.origin().loss().kind); })
      .def("loss_parameters", loss_parameters)
      .def_prop_ro("has_interval",
                   [](const Model& self) { return self.forest().interval.has_value(); })
      .def_prop_ro("is_one_against_all",
                   [](const Model& self) { return self.link() == spinney::Link::one_against_all; })
      .def("predict", predict, Unlocked())
      .def("predict_leaves", predict_leaves, Unlocked())
      .def("feature_values", feature_values, Unlocked())
      .def(
          "shap_values",
          [](const Model& self, const MatrixView& X, int threads) {
            return spinney::shap_values(self, X, {.threads = threads});
          },
          Unlocked())
      .def("refit", refit, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), Unlocked())
      .def("report", report);
  bind_inside(model);

  nb::class_<spinney::Offsets>(module, "Offsets")
      .def(nb::init<>())
      .def(nb::init<double>())
      .def(nb::init<const Numbers&>());
  nb::class_<LabelledRows>(module, "LabelledRows")
      .def(nb::init<const MatrixView&, const Numbers&, const Numbers&, const Numbers&,
                    const Numbers&>(),
           nb::keep_alive<1, 2>());
  module.def("save_file", spinney::save_file);
}

}  // namespace binding
