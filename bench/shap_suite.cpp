// SHAP values. Each peer trains a model, and spinney explains that same model beside it.
// On LightGBM's model, an `Explainer` then takes the rows one at a time, beside a batch.

#include <algorithm>
#include <ctime>
#include <spinney/explain/shap.hpp>
#include <spinney/xgboost.hpp>
#include <stdexcept>

#include "race.hpp"
#include "server.hpp"
#include "suite.hpp"

namespace bench {
namespace {

Rows first_rows(const Rows& rows, int count) {
  count = std::min(count, rows.rows());
  Rows first{{}, {}, std::vector<float>(count)};
  if (rows.is_sparse()) {
    first.sparse = rows.sparse.topRows(count);
  } else {
    first.dense = rows.dense.topRows(count);
  }
  return first;
}

Pair time_shap(const Server& peer, const std::string& bytes, const Rows& rows,
               const Settings& settings) {
  const spinney::Model model = spinney::load_any_model(std::as_bytes(std::span(bytes)));
  RowMajorMatrixXd theirs(rows.rows(), model.outputs() * (model.features() + 1));
  Eigen::MatrixXd ours;
  const auto explain = [&](const auto& X) { return shap_values(model, X, settings.execution()); };
  const auto times =
      in_turns(0.5 * settings.repeats, {[&] { peer.shap(rows, settings.threads, theirs.data()); },
                                        [&] { ours = with_matrix(rows, explain); }});
  if (!ours.isApprox(theirs, 1e-5)) throw std::runtime_error("the SHAP values differ");
  return {1e6 * times[0] / rows.rows(), 1e6 * times[1] / rows.rows()};
}

/// Microseconds of this thread's CPU time, which other work on the machine disturbs least.
double cpu_time_of(const std::function<void()>& action) {
  timespec start{};
  timespec end{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  action();
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  return 1e6 * static_cast<double>(end.tv_sec - start.tv_sec) +
         1e-3 * static_cast<double>(end.tv_nsec - start.tv_nsec);
}

/// On one thread. Single rows stand in the peer's place.
Pair time_single_rows(const std::string& bytes, const Rows& rows, const Settings& settings) {
  const spinney::Model model =
      spinney::load_any_model(std::as_bytes(std::span(bytes))).with_isa(settings.isa);
  const auto dense = rows.is_sparse() ? decltype(rows.dense)(rows.sparse) : rows.dense;
  spinney::Explainer explainer(model);
  RowMajorMatrixXd singly(rows.rows(), model.outputs() * (model.features() + 1));
  Eigen::MatrixXd together;
  std::vector<double> single_times;
  std::vector<double> batch_times;
  for (int turn = 0; turn < 3 * settings.repeats; ++turn) {
    single_times.push_back(cpu_time_of([&] {
      for (int i = 0; i < rows.rows(); ++i) {
        const std::span row(dense.row(i).data(), dense.cols());
        std::ranges::copy(explainer.shap_values(row), singly.row(i).data());
      }
    }));
    batch_times.push_back(cpu_time_of(
        [&] { together = shap_values(model, dense, {.threads = 1, .isa = settings.isa}); }));
  }
  if (singly != together) throw std::runtime_error("single rows differ from a batch");
  return {median(single_times) / rows.rows(), median(batch_times) / rows.rows()};
}

}  // namespace

Table shap_suite(const Settings& settings) {
  const auto lightgbm = lightgbm_contenders(settings.threads);
  const auto xgboost = xgboost_contenders(settings.threads);
  if (lightgbm.empty() || xgboost.empty()) throw std::runtime_error("this suite needs both peers");
  Table table{{"Model", "µs a row: LightGBM / spinney", "Ratio", "XGBoost / spinney", "Ratio",
               "CPU µs a row: singly / in a batch", "Ratio"}};
  run_on_workloads(settings, workload_names(),
                   [&](auto& state, auto& name, const Workload& workload) {
                     const Rows rows = first_rows(workload.test, 512);
                     const std::string text = lightgbm[0].train(workload, workload.rounds).save();
                     const std::string ubjson = xgboost[0].train(workload, workload.rounds).save();
                     const Pair first = time_shap(lightgbm_server(text), text, rows, settings);
                     const Pair second = time_shap(xgboost_server(ubjson), ubjson, rows, settings);
                     const Pair single = time_single_rows(text, rows, settings);
                     while (state.KeepRunning())
                       state.SetIterationTime(1e-6 * first.ours * rows.rows());
                     table.push_back({name, first.text(1), fixed(first.ratio(), 1, "x"),
                                      second.text(1), fixed(second.ratio(), 1, "x"), single.text(1),
                                      fixed(single.ratio(), 1, "x")});
                   });
  return table;
}

}  // namespace bench
