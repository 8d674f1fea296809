// Scores rows one at a time from several threads that share one model, as a server would.
//
//   serve MODEL FILE [THREADS]     a spinney, LightGBM or XGBoost model, and CSV rows to score

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <spinney/xgboost.hpp>
#include <string>
#include <thread>
#include <vector>

#include "cli/columns.hpp"

namespace {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Clock = std::chrono::steady_clock;

/// One thread's requests. `predict_row` takes no lock and allocates nothing.
void serve(const spinney::Model& model, const Rows& requests, Eigen::Index first, Eigen::Index end,
           Rows& answers, std::vector<double>& microseconds) {
  for (Eigen::Index i = first; i < end; ++i) {
    const std::span row(requests.row(i).data(), static_cast<std::size_t>(model.features()));
    const std::span out(answers.row(i).data(), static_cast<std::size_t>(model.outputs()));
    const auto start = Clock::now();
    model.predict_row(row, out);
    microseconds[i] = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
}

void run(const std::string& model_path, const std::string& rows_path, int threads) {
  if (threads < 1 || threads > 4096) throw cli::Refusal("THREADS must be from 1 to 4096");
  const spinney::Model model = spinney::load_any_model(model_path);
  const cli::CsvFile file(rows_path, {.missing_marks = model.schema().missing_marks});
  const Rows requests = cli::read_features(file, model.schema().features);
  const Eigen::Index count = requests.rows();
  if (count == 0) throw cli::Refusal(rows_path + " has no rows");

  Rows answers(count, model.outputs());
  std::vector<double> microseconds(count);
  {
    std::vector<std::jthread> servers;
    servers.reserve(threads);
    for (int t = 0; t < threads; ++t) {
      servers.emplace_back([&, t] {
        serve(model, requests, count * t / threads, count * (t + 1) / threads, answers,
              microseconds);
      });
    }
  }
  std::sort(microseconds.begin(), microseconds.end());
  std::cout << threads << " threads scored " << count << " rows with " << model.trees().size()
            << " trees.\nmicroseconds a row: p50 " << microseconds[count / 2] << ", p99 "
            << microseconds[count * 99 / 100] << "\nfirst answer: " << answers.row(0)
            << "\nsame as one batch: " << (answers == model.predict(requests) ? "yes" : "no")
            << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3 || argc > 4) throw cli::Refusal("usage: serve MODEL FILE [THREADS]");
    run(argv[1], argv[2], argc == 4 ? std::atoi(argv[3]) : 4);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "serve: " << error.what() << '\n';
    return 1;
  }
}
