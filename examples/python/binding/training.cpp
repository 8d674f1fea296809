// Datasets, and the ways to train.

#include <algorithm>
#include <iterator>
#include <spinney/fit/auto/auto_train.hpp>
#include <spinney/fit/cross_validation.hpp>
#include <spinney/fit/derive/derived_dataset.hpp>
#include <spinney/fit/intervals.hpp>
#include <spinney/fit/train.hpp>

#include "binding.hpp"
#include "watch.hpp"

namespace binding {
namespace {

using spinney::AnyLoss, spinney::AutoFit, spinney::CrossValidation, spinney::Dataset;
using spinney::DatasetOptions, spinney::Execution, spinney::Fit, spinney::Fold, spinney::MatrixView;
using spinney::Metric, spinney::Model, spinney::Numbers, spinney::TrainOptions;

Dataset with_derived_columns(const MatrixView& X, const Numbers& y, const AnyLoss& loss,
                             const DatasetOptions& data, const TrainOptions& options,
                             nb::handle listener, const Execution& execution) {
  Watch watch(listener);
  spinney::DerivedOptions derived{.left_alone = options.constraints.increasing,
                                  .seed = options.sampling.seed};
  std::ranges::copy(options.constraints.decreasing, std::back_inserter(derived.left_alone));
  derived.keep_going = [&watch](double /*share_done*/) { return watch.is_not_interrupted(); };
  return watch.run(
      [&] { return spinney::with_derived_columns(X, y, loss, data, derived, execution); });
}

void bind_dataset(nb::module_& module) {
  nb::class_<Dataset>(module, "Dataset")
      .def(nb::init<const MatrixView&, const Numbers&, const DatasetOptions&, const Execution&>(),
           Unlocked())
      .def_static("with_derived_columns", with_derived_columns)
      .def(
          "with_rows",
          [](const Dataset& self, const MatrixView& X, const Numbers& labels,
             const Numbers& weights, const Numbers& offsets, const Numbers& group_sizes,
             const Execution& execution) {
            return self.with_rows(X, labels, {weights, offsets, group_sizes}, execution);
          },
          Unlocked())
      .def(
          "subset",
          [](const Dataset& self, const std::vector<std::size_t>& rows,
             const Execution& execution) { return self.subset(rows, execution); },
          Unlocked());
}

Fold holdout(const Dataset& data, const AnyLoss& loss, double share, const TrainOptions& options) {
  return holdout_for(data, loss, share, options.sampling.seed);
}

std::vector<Fold> folds(const Dataset& data, const AnyLoss& loss, int count, const Numbers& groups,
                        const TrainOptions& options) {
  const std::uint64_t seed = options.sampling.seed;
  return groups.span().empty() ? folds_for(data, loss, count, seed)
                               : group_folds(data, groups.span(), count, seed);
}

Fit train(const Dataset& data, const AnyLoss& loss,
          const std::optional<spinney::IntervalOptions>& interval, const TrainOptions& options,
          const std::vector<Dataset>& validation, const std::vector<Metric>& metrics,
          const spinney::CheckpointOptions& checkpoint, nb::handle listener,
          const Execution& execution) {
  Watch watch(listener);
  const auto after_round = [&watch](const spinney::Progress& now) {
    return watch.after_round(now);
  };
  const spinney::Monitor monitor{validation, metrics, after_round, checkpoint};
  return watch.run([&] {
    return interval ? spinney::train_interval(data, *interval, options, monitor, execution)
                    : spinney::train(data, loss, options, monitor, execution);
  });
}

/// It takes the constraints, the classes' weights and the seed from `shared`.
AutoFit auto_train(const MatrixView& X, const Numbers& y, const AnyLoss& loss,
                   const DatasetOptions& data, spinney::AutoOptions options,
                   const TrainOptions& shared, nb::handle listener, const Execution& execution) {
  Watch watch(listener);
  options.constraints = shared.constraints;
  options.classes = shared.classes;
  options.seed = shared.sampling.seed;
  options.keep_going = [&watch](double share_done) { return watch.at_share(share_done); };
  return watch.run([&] { return spinney::auto_train(X, y, loss, data, options, execution); });
}

/// With the predictions out of fold.
std::pair<CrossValidation, Eigen::MatrixXd> cross_validate(const Dataset& data, const AnyLoss& loss,
                                                           const TrainOptions& options,
                                                           const std::vector<Fold>& folds,
                                                           const std::vector<Metric>& metrics,
                                                           nb::handle listener,
                                                           const Execution& execution) {
  Watch watch(listener);
  const double all_rounds = static_cast<double>(folds.size()) * options.rounds;
  double rounds_done = 0;
  const auto on_round = [&](int /*fold*/, int /*round*/) {
    if (!watch.at_share(++rounds_done / all_rounds)) watch.raise();
  };
  return watch.run([&] {
    CrossValidation found =
        spinney::cross_validate(data, loss, options, folds, {metrics, on_round}, execution);
    Eigen::MatrixXd predictions = out_of_fold(data, folds, found, execution);
    return std::pair(std::move(found), std::move(predictions));
  });
}

/// Notes what the program would of the training table.
Model with_notes(const Model& model, const std::vector<std::size_t>& complete_features,
                 const std::string& label_column, const std::optional<std::string>& weight_column,
                 const std::optional<Model>& start) {
  spinney::Forest forest = model.forest();
  spinney::Origin origin = model.origin();
  origin.label_column = label_column;
  origin.has_weights = weight_column.has_value();
  origin.weight_column = weight_column.value_or("");
  origin.complete_features = complete_features;
  if (start) {
    std::erase_if(origin.complete_features,
                  [earlier = start->inputs().complete_features](std::size_t feature) {
                    return !std::ranges::binary_search(earlier, feature);
                  });
  }
  set_origin(forest, origin);
  return Model(std::move(forest));
}

/// What is left of `max_bytes` beside the notes of `with_notes`.
std::size_t room_beside_notes(std::size_t max_bytes, std::vector<std::size_t> complete_features,
                              std::string label_column,
                              const std::optional<std::string>& weight_column) {
  return spinney::room_beside({.label_column = std::move(label_column),
                               .weight_column = weight_column.value_or(""),
                               .has_weights = weight_column.has_value(),
                               .complete_features = std::move(complete_features)},
                              max_bytes);
}

/// A list of what `part` takes from each item.
template <class Item, class Part>
nb::list list_of(const std::vector<Item>& items, const Part& part) {
  nb::list parts;
  for (const Item& item : items) parts.append(std::invoke(part, item));
  return parts;
}

void bind_results(nb::module_& module) {
  nb::class_<Fit>(module, "Fit")
      .def_ro("model", &Fit::model)
      .def_ro("best_rounds", &Fit::best_rounds)
      .def_prop_ro("history",
                   [](const Fit& self) { return list_of(self.history, &spinney::Curve::values); })
      .def_prop_ro("warnings", [](const Fit& self) { return messages_of(self.warnings); });

  const auto member_tuple = [](const spinney::AutoMember& member) {
    return nb::make_tuple(member.name, member.weight, member.rounds, member.loss,
                          member.stop == spinney::Stop::finished);
  };
  nb::class_<AutoFit>(module, "AutoFit")
      .def_ro("model", &AutoFit::model)
      .def_ro("folds", &AutoFit::folds)
      .def_ro("metric", &AutoFit::metric)
      .def_ro("loss", &AutoFit::loss)
      .def_prop_ro("members",
                   [=](const AutoFit& self) { return list_of(self.members, member_tuple); })
      .def("out_of_fold", [](const AutoFit& self) -> Eigen::MatrixXd { return self.out_of_fold(); })
      .def_prop_ro("warnings", [](const AutoFit& self) { return messages_of(self.warnings); });

  using Found = const CrossValidation&;
  using spinney::CvCurve;
  nb::class_<CrossValidation>(module, "CrossValidation")
      .def_ro("best_rounds", &CrossValidation::best_rounds)
      .def_prop_ro("means", [](Found self) { return list_of(self.history, &CvCurve::mean); })
      .def_prop_ro("deviations",
                   [](Found self) { return list_of(self.history, &CvCurve::deviation); })
      .def_prop_ro("models", [](Found self) { return list_of(self.folds, &Fit::model); })
      .def_prop_ro("warnings", [](Found self) { return messages_of(self.warnings); });
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_dataset(module);
  bind_results(module);
  nb::class_<Fold>(module, "Fold")
      .def(nb::init<std::vector<std::size_t>, std::vector<std::size_t>>())
      .def_ro("training", &Fold::training)
      .def_ro("held_out", &Fold::held_out);

  module.def("holdout", holdout, Unlocked());
  module.def("folds", folds, Unlocked());
  module.def("train", train, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("auto_train", auto_train);
  module.def("cross_validate", cross_validate);
  module.def("room_beside_notes", room_beside_notes, nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("with_notes", with_notes, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none(), Unlocked());
}

}  // namespace binding
