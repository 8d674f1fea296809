// Loading, saving, predicting and explaining.

#include <spinney/any_model.hpp>
#include <spinney/explain/importance.hpp>
#include <spinney/explain/report.hpp>
#include <spinney/explain/shap.hpp>
#include <spinney/onnx.hpp>
#include <spinney/table/columns.hpp>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::Columns, spinney::MatrixView, spinney::Model, spinney::Numbers;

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
nb::list save(const Model& model, const std::filesystem::path& path, const std::string& format) {
  if (format == "onnx") {
    spinney::save_onnx(model, path);
    return messages_of(spinney::onnx_warnings(model));
  }
  if (format != "spinney" && format != "lightgbm") {
    throw nb::value_error(("format must be spinney, lightgbm or onnx, not " + format).c_str());
  }
  const auto own = format == "spinney" ? spinney::Format::spinney : spinney::Format::lightgbm;
  model.save(path, own);
  return messages_of(model.conversion_warnings(own));
}

std::pair<Eigen::MatrixXd, nb::list> read_columns(const Model& model, const Columns& columns) {
  spinney::InputMatrix input;
  {
    const nb::gil_scoped_release unlocked;
    input = columns.read(model.inputs());
  }
  return {std::move(input.X), messages_of(input.warnings)};
}

std::vector<std::optional<std::size_t>> find_classes(const Model& model,
                                                     const std::vector<std::string>& labels) {
  const spinney::LabelIndex index(model.schema().class_labels);
  std::vector<std::optional<std::size_t>> classes;
  classes.reserve(labels.size());
  for (const std::string& label : labels) classes.push_back(index.find(label));
  return classes;
}

Eigen::MatrixXd predict(const Model& model, const MatrixView& X, bool raw, int threads) {
  Eigen::MatrixXd result(static_cast<Eigen::Index>(X.rows()), model.outputs());
  model.predict_into(X, result, {.raw = raw}, {.threads = threads});
  return result;
}

nb::str report(const Model& model, const MatrixView& X, const Numbers& labels,
               const Numbers& weights, const Numbers& offsets, const Numbers& group_sizes,
               const std::string& title, int threads) {
  std::string page;
  {
    const nb::gil_scoped_release unlocked;
    page = spinney::html_report(model, {X, labels, weights, offsets, group_sizes}, {.title = title},
                                {.threads = threads});
  }
  return text_of(page);
}

nb::list feature_names(const Model& model) {
  nb::list names;
  for (const spinney::Feature& feature : model.schema().features) {
    if (!feature.name.empty()) names.append(text_of(feature.name));
  }
  return names;
}

nb::list class_labels(const Model& model) {
  nb::list labels;
  for (const std::string& label : model.schema().class_labels) labels.append(text_of(label));
  return labels;
}

}  // namespace

void bind_model(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Model>(module, "Model")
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
      .def_prop_ro("class_labels", class_labels)
      .def_prop_ro("output_names", &Model::output_names)
      .def_prop_ro("has_offsets", [](const Model& self) { return self.origin().has_offsets; })
      .def_prop_ro("has_interval",
                   [](const Model& self) { return self.forest().interval.has_value(); })
      .def_prop_ro("is_one_against_all",
                   [](const Model& self) { return self.link() == spinney::Link::one_against_all; })
      .def("columns_in",
           [](const Model& self, const std::vector<std::string>& header) {
             return columns_in(header, self.schema(),
                               self.origin().library != spinney::Library::spinney);
           })
      .def("read", read_columns)
      .def("find_classes", find_classes)
      .def("predict", predict, Unlocked())
      .def("apply_link", &Model::apply_link, Unlocked())
      .def(
          "shap_values",
          [](const Model& self, const MatrixView& X, int threads) {
            return spinney::shap_values(self, X, {.threads = threads});
          },
          Unlocked())
      .def("total_gain",
           [](const Model& self) { return spinney::total_gain_importance(self).overall; })
      .def("report", report);

  module.def("save_file", spinney::save_file);
}

}  // namespace binding
