// One row from C, on the model that LightGBM trains: through the shared library beside the C++
// call, and from the exported file beside LightGBM's fast single-row call.

#include <dlfcn.h>
#include <spinney/c.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <spinney/c_source.hpp>
#include <stdexcept>

#include "race.hpp"
#include "server.hpp"
#include "suite.hpp"

namespace bench {
namespace {

/// A model's C file, built by `$CC -O2` and loaded.
struct ExportedModel {
  explicit ExportedModel(const spinney::Model& model) {
    std::string folder = std::filesystem::temp_directory_path() / "spinney-bench-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    spinney::save_c(model, folder + "/m.c");
    const std::string command = "cd '" + folder + "' && ${CC:-cc} -O2 -fPIC -c m.c && " +
                                "${CC:-cc} -shared m.o -o m.so && size m.o | tail -n 1 >size";
    const auto start = std::chrono::steady_clock::now();
    if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
    compile_seconds = seconds_since(start);
    double code_and_constants = 0;
    std::ifstream(folder + "/size") >> code_and_constants >> bytes;
    bytes += code_and_constants;
    void* const library = dlopen((folder + "/m.so").c_str(), RTLD_NOW);
    if (library == nullptr) throw std::runtime_error(dlerror());
    predict = reinterpret_cast<decltype(predict)>(dlsym(library, "spinney_predict"));
    std::filesystem::remove_all(folder);
  }

  void (*predict)(const double* row, double* out) = nullptr;
  double bytes = 0;
  double compile_seconds = 0;
};

/// Calls `predict(row)` for each of the first rows, as doubles. Filling the row is part of the
/// time.
template <class Predict>
void for_dense_rows(const Rows& rows, int count, std::vector<double>& row, const Predict& predict) {
  using Entry = Eigen::SparseMatrix<float, Eigen::RowMajor>::InnerIterator;
  for (int i = 0; i < count; ++i) {
    if (!rows.is_sparse()) {
      std::copy_n(&rows.dense(i, 0), row.size(), row.begin());
      predict(row.data());
      continue;
    }
    for (Entry entry(rows.sparse, i); entry; ++entry) row[entry.col()] = entry.value();
    predict(row.data());
    for (Entry entry(rows.sparse, i); entry; ++entry) row[entry.col()] = 0;
  }
}

}  // namespace

Table c_suite(const Settings& settings) {
  const auto lightgbm = lightgbm_contenders(settings.threads);
  if (lightgbm.empty()) throw std::runtime_error("this suite needs LightGBM");
  Table table{{"Model", "A row, µs: C interface / C++", "Ratio", "LightGBM / exported file",
               "Ratio", "Nodes, with leaves", "Bytes a node", "Compiling, s"}};
  std::vector<std::string> names = workload_names();
  names.emplace_back("trees1000");
  run_on_workloads(settings, names, [&](auto& state, auto& name, const Workload& workload) {
    const std::string text = lightgbm[0].train(workload, workload.rounds).save();
    const auto model = spinney::Model::from_bytes(std::as_bytes(std::span(text)));
    spinney_model* handle = nullptr;
    if (spinney_model_load_memory(text.data(), text.size(), &handle, nullptr) != 0)
      throw std::runtime_error("the C interface did not load the model");
    const ExportedModel exported(model);
    const Server peer = lightgbm_server(text);
    const auto fast_call = peer.single(workload.test);

    const int count = std::min(2000, workload.test.rows());
    const auto outputs = static_cast<std::size_t>(model.outputs());
    std::vector<double> row(workload.test.features());
    std::vector<Eigen::VectorXd> outs(4, Eigen::VectorXd(outputs));
    const auto each_row = [&](auto predict) {
      return [&, predict] { for_dense_rows(workload.test, count, row, predict); };
    };
    const std::vector<double> times =
        in_turns(settings.repeats,
                 {each_row([&](const double* x) {
                    spinney_model_predict_row(handle, x, row.size(), nullptr, outs[0].data(),
                                              outputs, nullptr);
                  }),
                  each_row([&](const double* x) {
                    model.predict_row(std::span(x, row.size()), {outs[1].data(), outputs});
                  }),
                  [&] {
                    for (int i = 0; i < count; ++i) fast_call(i, outs[2].data());
                  },
                  each_row([&](const double* x) { exported.predict(x, outs[3].data()); })});
    spinney_model_free(handle);
    if (outs[0] != outs[1] || outs[3] != outs[1] || !outs[2].isApprox(outs[1]))
      throw std::runtime_error("the predictions differ");
    while (state.KeepRunning()) state.SetIterationTime(times[3]);

    double nodes = 0;
    for (const spinney::Tree& tree : model.trees())
      nodes += static_cast<double>(tree.nodes.size() + tree.leaves.size());
    const Pair interface { 1e6 * times[0] / count, 1e6 * times[1] / count };
    const Pair file{1e6 * times[2] / count, 1e6 * times[3] / count};
    table.push_back({name, interface.text(2), fixed(interface.ratio(), 2, "x"), file.text(2),
                     fixed(file.ratio(), 1, "x"), fixed(nodes, 0), fixed(exported.bytes / nodes, 1),
                     fixed(exported.compile_seconds, 1)});
  });
  return table;
}

}  // namespace bench
