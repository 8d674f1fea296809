// From NumPy's arrays to the library's forms of input.

#include <nanobind/stl/tuple.h>
#include <Eigen/SparseCore>
#include <cstdint>
#include <spinney/base/parallel/cpu.hpp>
#include <spinney/fit/data/dataset_schema.hpp>
#include <spinney/fit/task.hpp>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::NamedColumn, spinney::Columns, spinney::MatrixView, spinney::Numbers;

template <class Scalar>
using Grid = nb::ndarray<const Scalar, nb::ndim<2>, nb::device::cpu>;
template <class Scalar>
using Line = nb::ndarray<const Scalar, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Scalar>
auto map_of(const Grid<Scalar>& array) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixX<Scalar>, 0, Strides>(
      array.data(), static_cast<Eigen::Index>(array.shape(0)),
      static_cast<Eigen::Index>(array.shape(1)), Strides(array.stride(1), array.stride(0)));
}

template <class Scalar>
MatrixView dense_view(const Grid<Scalar>& array) {
  return map_of(array);
}

template <class Scalar, class Index>
MatrixView sparse_view(const Line<Scalar>& values, const Line<Index>& indices,
                       const Line<Index>& starts, Eigen::Index rows, Eigen::Index columns,
                       bool by_rows) {
  const auto view = [&]<int order>() -> MatrixView {
    return Eigen::Map<const Eigen::SparseMatrix<Scalar, order, Index>>(
        rows, columns, static_cast<Eigen::Index>(values.size()), starts.data(), indices.data(),
        values.data());
  };
  return by_rows ? view.template operator()<Eigen::RowMajor>()
                 : view.template operator()<Eigen::ColMajor>();
}

/// A view keeps its arrays alive. They are never converted, since nothing would keep the copy.
template <class Scalar>
void bind_views(nb::class_<MatrixView>& matrix) {
  matrix.def_static("dense", dense_view<Scalar>, nb::arg().noconvert(), nb::keep_alive<0, 1>());
  const auto bind_sparse = [&](auto* view) {
    matrix.def_static("sparse", view, nb::arg().noconvert(), nb::arg().noconvert(),
                      nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(),
                      nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>(), nb::keep_alive<0, 3>());
  };
  bind_sparse(&sparse_view<Scalar, std::int32_t>);
  bind_sparse(&sparse_view<Scalar, std::int64_t>);
}

template <class... Scalars>
void bind_column_views(nb::class_<NamedColumn>& column) {
  (column.def_static(
       "view",
       [](const std::string& name, const Line<Scalars>& values) {
         return NamedColumn(name, std::span(values.data(), values.size()));
       },
       nb::arg(), nb::arg().noconvert(), nb::keep_alive<0, 2>()),
   ...);
}

/// What holds columns keeps them alive, and they keep their arrays.
void bind_columns(nb::module_& module) {
  nb::class_<NamedColumn> column(module, "Column");
  bind_column_views<double, float, std::int64_t, std::uint64_t, std::int32_t, std::uint32_t,
                    std::int16_t, std::int8_t, std::uint8_t>(column);
  column.def_static("from_arrow", arrow_column)
      .def("with_labels", &NamedColumn::with_labels, nb::keep_alive<0, 1>(), Unlocked())
      .def("declare_categorical",
           [](NamedColumn& self) {
             self.declared = {self.name(), true, {}, self.declared.notation};
           })
      .def("declare_ordered",
           [](NamedColumn& self) {
             self.declared.categories.assign(self.labels().begin(), self.labels().end());
           })
      .def("declare_notation",
           [](NamedColumn& self, spinney::Notation own) { self.declared.notation = own; });

  const auto make_table = [](Columns* self, const std::vector<NamedColumn>& columns) {
    Columns table;
    for (const NamedColumn& each : columns) table.add(each);
    new (self) Columns(std::move(table));
  };
  nb::class_<Columns>(module, "Columns").def("__init__", make_table, nb::keep_alive<1, 2>());
  const auto make_labels = [](spinney::LabelTable* self, const std::vector<NamedColumn>& columns,
                              const std::optional<NamedColumn>& event) {
    new (self) spinney::LabelTable{columns, event};
  };
  nb::class_<spinney::LabelTable>(module, "Labels")
      .def("__init__", make_labels, nb::arg(), nb::arg().none(), nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>());
}

Eigen::VectorXd vector_of(const std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), std::ssize(values));
}

spinney::ModelInputs inputs_of(const spinney::Model& model) { return model.inputs(); }
spinney::ModelInputs inputs_of(const spinney::Dataset& data) {
  return {std::make_shared<const spinney::Schema>(data.schema())};
}

/// The places in `header` of the columns that may be features, and whether each has labels. The
/// others need not be unpacked.
std::vector<std::pair<std::size_t, bool>> wanted_columns(const spinney::ModelInputs& inputs,
                                                         const std::vector<std::string>& header) {
  const std::vector<spinney::Feature>& features = inputs.schema->features;
  const spinney::FeatureNames names(features, inputs.imported);
  const bool by_order = names.go_by_order(header);
  std::vector<std::pair<std::size_t, bool>> wanted;
  for (std::size_t place = 0; place < header.size(); ++place) {
    const auto match = names.find(header[place]);
    if (!by_order && !match) continue;
    const std::size_t j = by_order ? place : match->feature;
    wanted.emplace_back(place, j < features.size() && !features[j].categories.empty());
  }
  return wanted;
}

/// Whether any feature has labels that are words, is of dates or times, or has labels that are
/// other numbers than their codes.
std::tuple<bool, bool, bool> kinds_of_features(const spinney::Schema& schema) {
  bool has_dates = false;
  bool has_number_labels = false;
  for (const spinney::Feature& feature : schema.features) {
    has_dates |= feature.notation != spinney::Notation::number;
    for (double code = 0; const std::string& label : feature.categories) {
      const std::optional<double> number = spinney::spelling::quantity(label);
      if (!number || spinney::spelling::is_padded(label))
        return {true, has_dates, has_number_labels};
      has_number_labels |= *number != code++;
    }
  }
  return {false, has_dates, has_number_labels};
}

/// `Source` is a `Model` or a `Dataset`.
template <class Source>
void bind_reading_for(nb::module_& module) {
  module.def("wanted_columns", [](const Source& source, const std::vector<std::string>& header) {
    return wanted_columns(inputs_of(source), header);
  });
  module.def("kinds_of_features",
             [](const Source& source) { return kinds_of_features(source.schema()); });
  module.def("feature_names", [](const Source& source) {
    nb::list names;
    for (const spinney::Feature& feature : source.schema().features)
      names.append(text_of(feature.name));
    return names;
  });
  module.def("read_columns", [](const Source& source, const Columns& columns, int threads) {
    spinney::InputMatrix input;
    {
      const nb::gil_scoped_release unlocked;
      input = columns.read(inputs_of(source), {.threads = threads});
    }
    return std::pair(std::move(input.X), messages_of(input.warnings));
  });
}

void bind_reading(nb::module_& module) {
  bind_reading_for<spinney::Model>(module);
  bind_reading_for<spinney::Dataset>(module);
  module.def("usable_threads", [] { return spinney::available_threads(); });
  module.def("training_matrix", [](const Columns& columns, spinney::DatasetOptions& data,
                                   const spinney::Execution& execution) {
    spinney::TrainingMatrix table;
    {
      const nb::gil_scoped_release unlocked;
      table = training_matrix(columns, data, execution);
    }
    return std::tuple(std::move(table.X), table.complete_features, messages_of(table.warnings));
  });
  module.def(
      "read_times", [](const NamedColumn& column) { return vector_of(read_times(column)); },
      Unlocked());
  module.def(
      "read_groups", [](const NamedColumn& column) { return vector_of(read_groups(column)); },
      Unlocked());
  module.def(
      "read_classes",
      [](const spinney::LabelTable& labels, const std::vector<std::string>& classes) {
        return read_labels(labels, classes);
      },
      Unlocked());
}

void bind_task(nb::module_& module) {
  using spinney::LabelKind, spinney::LabelTable, spinney::Task, spinney::TaskOptions;
  nb::enum_<LabelKind>(module, "LabelKind")
      .value("any", LabelKind::any)
      .value("classes", LabelKind::classes)
      .value("amounts", LabelKind::amounts);
  nb::class_<TaskOptions>(module, "TaskOptions")
      .def(nb::init<>())
      .def_rw("loss", &TaskOptions::loss)
      .def_rw("parameters", &TaskOptions::parameters)
      .def_rw("interval", &TaskOptions::interval, nb::arg().none())
      .def_rw("metrics", &TaskOptions::metrics)
      .def_rw("labels", &TaskOptions::labels)
      .def_rw("has_groups", &TaskOptions::has_groups)
      .def_rw("start_from", &TaskOptions::start_from, nb::arg().none());
  nb::class_<Task>(module, "Task")
      .def_ro("loss", &Task::loss)
      .def_ro("parameters", &Task::parameters)
      .def_ro("classes", &Task::classes)
      .def_prop_ro("warnings", [](const Task& self) { return messages_of(self.warnings); })
      .def(
          "read", [](const Task& self, const LabelTable& labels) { return self.read(labels); },
          Unlocked());
  module.def(
      "choose_task",
      [](const LabelTable& labels, const TaskOptions& options) {
        return choose_task(labels, options);
      },
      Unlocked());
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<MatrixView> matrix(module, "Matrix");
  matrix.def_prop_ro("rows", &MatrixView::rows);
  bind_views<float>(matrix);
  bind_views<double>(matrix);

  const auto make_numbers = [](Numbers* self, const Grid<double>& array) {
    new (self) Numbers(map_of(array));
  };
  nb::class_<Numbers>(module, "Numbers")
      .def(nb::init<>())
      .def("__init__", make_numbers, nb::arg().noconvert());

  nb::enum_<spinney::Notation>(module, "Notation")
      .value("date", spinney::Notation::date)
      .value("time", spinney::Notation::time);

  bind_columns(module);
  bind_reading(module);
  bind_task(module);
  module.def("survival_labels", spinney::survival_labels);
}

}  // namespace binding
