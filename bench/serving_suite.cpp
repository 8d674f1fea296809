// Prediction on one thread. Each peer trains a model, and spinney serves that same model beside it.

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "race.hpp"
#include "server.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

Pair time_batches(const Server& peer, const Server& ours, const Workload& workload,
                  double seconds) {
  const Rows& rows = workload.test;
  RowMajorMatrixXd theirs(rows.rows(), workload.outputs());
  RowMajorMatrixXd mine = theirs;
  const auto times = in_turns(
      seconds, {[&] { peer.batch(rows, theirs.data()); }, [&] { ours.batch(rows, mine.data()); }});
  if (!mine.isApprox(theirs, 1e-5)) throw std::runtime_error("the predictions differ");
  return {1e6 * times[0] / rows.rows(), 1e6 * times[1] / rows.rows()};
}

/// p50 and p99. Each call is timed alone, so both sides include one reading of the clock.
std::array<Pair, 2> time_rows(const Server& peer, const Server& ours, const Workload& workload,
                              double seconds) {
  std::vector<double> out(workload.outputs());
  const auto timed = [&](const Server& server, std::vector<double>& times) {
    return [&, predict = server.single(workload.test)] {
      for (int i = 0; i < 4000; ++i) {
        const auto row = static_cast<int>(times.size() % workload.test.rows());
        const auto start = Clock::now();
        predict(row, out.data());
        times.push_back(1e6 * seconds_since(start));
      }
    };
  };
  std::array<std::vector<double>, 2> times;
  in_turns(seconds, {timed(peer, times[0]), timed(ours, times[1])});
  for (std::vector<double>& each : times) std::sort(each.begin(), each.end());
  const auto at = [&](std::size_t percent) {
    const std::size_t i = times[0].size() * percent / 100;
    return Pair{times[0][i], times[1][i]};
  };
  return {at(50), at(99)};
}

double heap_mebibytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

}  // namespace

Table serving_suite(const Settings& settings) {
  const auto lightgbm = lightgbm_contenders(settings.threads);
  const auto xgboost = xgboost_contenders(settings.threads);
  if (lightgbm.empty() || xgboost.empty()) throw std::runtime_error("this suite needs both peers");
  Table table{{"Model", "Batch, µs a row: LightGBM / spinney", "XGBoost / spinney", "Lesser ratio",
               "One row, p50 µs: LightGBM / spinney", "Ratio", "p99", "Load, ms", "MiB"}};
  std::vector<std::string> names = workload_names();
  names.emplace_back("trees1000");
  double batch_logs = 0;
  double row_logs = 0;
  run_on_workloads(settings, names, [&](auto& state, auto& name, const Workload& workload) {
    const std::string text = lightgbm[0].train(workload, workload.rounds).save();
    const std::string ubjson = xgboost[0].train(workload, workload.rounds).save();
    const Server peer = lightgbm_server(text);
    const double heap_before = heap_mebibytes();
    const Server ours = spinney_server(text, settings.isa);
    const double mebibytes = heap_mebibytes() - heap_before;

    const double seconds = 0.5 * settings.repeats;
    const Pair first = time_batches(peer, ours, workload, seconds);
    const Pair second = time_batches(xgboost_server(ubjson), spinney_server(ubjson, settings.isa),
                                     workload, seconds);
    const auto [p50, p99] = time_rows(peer, ours, workload, seconds);
    const auto loads = in_turns(
        seconds, {[&] { lightgbm_server(text); }, [&] { spinney_server(text, settings.isa); }});
    while (state.KeepRunning()) state.SetIterationTime(1e-6 * first.ours * workload.test.rows());

    const double ratio = std::min(first.ratio(), second.ratio());
    batch_logs += std::log(ratio);
    row_logs += std::log(p50.ratio());
    table.push_back({name, first.text(3), second.text(3), fixed(ratio, 1, "x"), p50.text(2),
                     fixed(p50.ratio(), 1, "x"), p99.text(2),
                     Pair{1e3 * loads[0], 1e3 * loads[1]}.text(1), fixed(mebibytes, 1)});
  });
  const auto mean = [count = static_cast<double>(table.size() - 1)](double logs) {
    return fixed(std::exp(logs / count), 1, "x");
  };
  table.push_back({"geometric mean", "", "", mean(batch_logs), "", mean(row_logs)});
  return table;
}

}  // namespace bench
