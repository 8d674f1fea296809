// The library's aggregates of options, and its losses and metrics by name.

#include <spinney/fit/auto/auto_options.hpp>
#include <spinney/fit/intervals.hpp>
#include <spinney/loss/catalogue.hpp>
#include <spinney/metric/evaluate.hpp>
#include <spinney/policy/set_option.hpp>
#include <type_traits>

#include "binding.hpp"

namespace binding {
namespace {

nb::dict values_by_name(const spinney::TrainOptions& options) {
  nb::dict values;
  for_each_option(options, [&]<class Value>(const spinney::OptionInfo& info, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      values[text_of(info.name)] = static_cast<int>(value);
    } else if constexpr (requires { value.is_given(); }) {
      values[text_of(info.name)] = value.value();
    } else {
      values[text_of(info.name)] = value;
    }
  });
  return values;
}

void bind_train_options(nb::module_& module) {
  using Options = spinney::TrainOptions;
  nb::class_<Options>(module, "TrainOptions")
      .def(nb::init<>())
      .def("set", spinney::set_option<spinney::TrainOptions>)
      .def("values_by_name", values_by_name)
      .def("set_schedule",
           [](Options& self, spinney::Schedule schedule) { self.schedule = std::move(schedule); })
      .def("set_decay", [](Options& self, double factor) {
        self.schedule = spinney::exponential_decay(factor);
      });
}

void bind_dataset_options(nb::module_& module) {
  using Options = spinney::DatasetOptions;
  nb::class_<Options>(module, "DatasetOptions")
      .def(nb::init<>())
      .def_rw("categorical", &Options::categorical)
      .def_rw("weights", &Options::weights)
      .def_rw("offsets", &Options::offsets)
      .def_rw("group_sizes", &Options::group_sizes)
      .def_prop_rw(
          "max_bins", [](const Options& self) { return self.max_bins.value(); },
          [](Options& self, int bins) { self.max_bins = bins; })
      .def_prop_rw(
          "min_rows_per_bin", [](const Options& self) { return self.min_rows_per_bin.value(); },
          [](Options& self, int rows) { self.min_rows_per_bin = rows; })
      .def_rw("feature_names", &Options::feature_names)
      .def_rw("class_labels", &Options::class_labels)
      .def_rw("absent_is_missing", &Options::absent_is_missing)
      .def_prop_rw(
          "start_from",
          [](const Options& self) { return std::optional<spinney::Model>(self.start_from); },
          [](Options& self, std::optional<spinney::Model> model) {
            self.start_from = std::move(model);
          },
          nb::arg().none())
      .def_rw("missing_marks", &Options::missing_marks);
}

void bind_losses(nb::module_& module) {
  using Parameters = spinney::LossParameters;
  nb::class_<Parameters>(module, "LossParameters")
      .def(nb::init<>())
      .def_rw("quantile", &Parameters::quantile)
      .def_rw("quantiles", &Parameters::quantiles)
      .def_rw("huber_delta", &Parameters::huber_delta)
      .def_rw("tweedie_power", &Parameters::tweedie_power)
      .def_rw("rank_top", &Parameters::rank_top)
      .def_rw("linear_relevance", &Parameters::linear_relevance)
      .def_rw("aft_distribution", &Parameters::aft_distribution)
      .def_rw("aft_scale", &Parameters::aft_scale);

  using spinney::AnyLoss, spinney::loss_kind, spinney::Metric, spinney::Numbers;
  nb::class_<AnyLoss>(module, "Loss")
      .def_static("named",
                  [](std::string_view name, const Parameters& parameters) {
                    return spinney::make_loss(loss_kind(name), parameters);
                  })
      .def_prop_ro("metric", &AnyLoss::metric);
  module.def("short_loss_name", [](std::string_view given) { return name(loss_kind(given)); });

  nb::class_<Metric>(module, "Metric")
      .def_static("named", spinney::make_metric)
      .def_prop_ro("name", &Metric::name)
      .def(
          "of",
          [](const Metric& self, const Eigen::MatrixXd& predictions, const Numbers& labels,
             const Numbers& weights, const Numbers& group_sizes) {
            return spinney::evaluate(self, predictions, labels, weights, group_sizes);
          },
          Unlocked());
  module.attr("metric_names") = spinney::metric_names;
}

}  // namespace

void bind_options(nb::module_& module) {
  bind_train_options(module);
  bind_dataset_options(module);
  bind_losses(module);

  using spinney::AutoOptions, spinney::CheckpointOptions, spinney::Execution,
      spinney::IntervalOptions;
  nb::class_<AutoOptions>(module, "AutoOptions")
      .def(nb::init<>())
      .def_rw("effort", &AutoOptions::effort)
      .def_rw("max_bytes", &AutoOptions::max_bytes)
      .def_rw("groups", &AutoOptions::groups)
      .def_rw("times", &AutoOptions::times)
      .def_rw("derived_columns", &AutoOptions::derived_columns)
      .def_rw("interval", &AutoOptions::interval);
  nb::class_<IntervalOptions>(module, "IntervalOptions")
      .def(nb::init<>())
      .def_rw("level", &IntervalOptions::level)
      .def_rw("held_out", &IntervalOptions::held_out);
  nb::class_<CheckpointOptions>(module, "CheckpointOptions")
      .def(nb::init<>())
      .def_rw("path", &CheckpointOptions::path)
      .def_rw("every", &CheckpointOptions::every);
  nb::class_<Execution>(module, "Execution")
      .def(nb::init<>())
      .def_rw("threads", &Execution::threads)
      .def_rw("histogram_bytes", &Execution::histogram_bytes);
}

}  // namespace binding
