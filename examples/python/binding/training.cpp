// Datasets, and the ways to train.

#include <algorithm>
#include <iterator>
#include <spinney/fit/auto/auto_train.hpp>
#include <spinney/fit/derive/derived_dataset.hpp>
#include <spinney/fit/intervals.hpp>
#include <spinney/fit/train.hpp>

#include "binding.hpp"
#include "watch.hpp"

namespace binding {
namespace {

using spinney::AnyLoss, spinney::AutoFit, spinney::Columns, spinney::Dataset,
    spinney::DatasetOptions;
using spinney::Execution, spinney::Fit, spinney::Model, spinney::Numbers;

template <class Table>
Dataset with_derived_columns(const Table& X, const Numbers& y, const AnyLoss& loss,
                             const DatasetOptions& data, const spinney::TrainOptions& options,
                             const Execution& execution) {
  spinney::DerivedOptions derived{.left_alone = options.constraints.increasing,
                                  .seed = options.sampling.seed};
  std::ranges::copy(options.constraints.decreasing, std::back_inserter(derived.left_alone));
  return spinney::with_derived_columns(X, y, loss, data, derived, execution);
}

/// It takes the constraints, the classes' weights and the seed from `shared`.
template <class Table>
AutoFit auto_train(const Table& X, const Numbers& y, const AnyLoss& loss,
                   const DatasetOptions& data, spinney::AutoOptions options,
                   const spinney::TrainOptions& shared, nb::handle keep_going,
                   const Execution& execution) {
  Watch watch(keep_going);
  options.constraints = shared.constraints;
  options.classes = shared.classes;
  options.seed = shared.sampling.seed;
  options.keep_going = [&watch](double share_done) { return watch.keep_going(share_done); };
  return watch.run([&] { return spinney::auto_train(X, y, loss, data, options, execution); });
}

/// All that takes a table, which is a `MatrixView` or `Columns`.
template <class Table>
void bind_uses_of(nb::module_& module, nb::class_<Dataset>& dataset) {
  module.def("auto_train", auto_train<Table>, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg());
  dataset.def_static("with_derived_columns", with_derived_columns<Table>, Unlocked());
  dataset.def(nb::init<const Table&, const Numbers&, const DatasetOptions&, const Execution&>(),
              Unlocked());
  dataset.def(
      "with_rows",
      [](const Dataset& self, const Table& X, const Numbers& labels, const Numbers& weights,
         const Numbers& offsets, const Numbers& group_sizes, const Execution& execution) {
        return self.with_rows(X, labels, {weights, offsets, group_sizes}, execution);
      },
      Unlocked());
}

Fit train(const Dataset& data, const AnyLoss& loss,
          const std::optional<spinney::IntervalOptions>& interval,
          const spinney::TrainOptions& options, const std::vector<Dataset>& validation,
          const std::vector<spinney::Metric>& metrics, const spinney::CheckpointOptions& checkpoint,
          nb::handle keep_going, const Execution& execution) {
  Watch watch(keep_going);
  const auto after_round = [&watch](const spinney::Progress& progress) {
    return watch.keep_going(static_cast<double>(progress.rounds_done) / progress.rounds_wanted);
  };
  const spinney::Monitor monitor{validation, metrics, after_round, checkpoint};
  return watch.run([&] {
    return interval ? spinney::train_interval(data, *interval, options, monitor, execution)
                    : spinney::train(data, loss, options, monitor, execution);
  });
}

nb::list history_of(const Fit& fit) {
  nb::list curves;
  for (const spinney::Curve& curve : fit.history) {
    curves.append(nb::make_tuple(curve.set, curve.name, curve.values));
  }
  return curves;
}

nb::list members_of(const AutoFit& fit) {
  nb::list members;
  for (const spinney::AutoMember& member : fit.members) {
    members.append(nb::make_tuple(member.name, member.weight, member.rounds, member.loss));
  }
  return members;
}

/// Notes what the program would of the training table, which is null if it was a matrix.
Model with_notes(const Model& model, const Columns* table, const std::string& label_column,
                 const std::optional<std::string>& weight_column,
                 const std::optional<Model>& start) {
  spinney::Forest forest = model.forest();
  spinney::Origin origin = model.origin();
  origin.label_column = label_column;
  origin.has_weights = weight_column.has_value();
  origin.weight_column = weight_column.value_or("");
  origin.complete_features.clear();
  if (table != nullptr) origin.complete_features = table->complete_features(model.schema());
  if (start) {
    std::erase_if(origin.complete_features,
                  [earlier = start->inputs().complete_features](std::size_t feature) {
                    return !std::ranges::binary_search(earlier, feature);
                  });
  }
  set_origin(forest, origin);
  return Model(std::move(forest));
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<Dataset> dataset(module, "Dataset");
  bind_uses_of<spinney::MatrixView>(module, dataset);
  bind_uses_of<Columns>(module, dataset);
  dataset.def("columns_in", [](const Dataset& self, const std::vector<std::string>& header) {
    return columns_in(header, self.schema(), false);
  });

  nb::class_<Fit>(module, "Fit")
      .def_ro("model", &Fit::model)
      .def_ro("best_rounds", &Fit::best_rounds)
      .def_prop_ro("history", history_of)
      .def_prop_ro("warnings", [](const Fit& self) { return messages_of(self.warnings); });

  nb::class_<AutoFit>(module, "AutoFit")
      .def_ro("model", &AutoFit::model)
      .def_ro("folds", &AutoFit::folds)
      .def_ro("metric", &AutoFit::metric)
      .def_ro("loss", &AutoFit::loss)
      .def_prop_ro("members", members_of)
      .def("out_of_fold", [](const AutoFit& self) -> Eigen::MatrixXd { return self.out_of_fold(); })
      .def_prop_ro("warnings", [](const AutoFit& self) { return messages_of(self.warnings); });

  module.def("train", train, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("with_notes", with_notes, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg().none(), Unlocked());
}

}  // namespace binding
