// bench_time_model MODEL FILE: the median microseconds that a row of a CSV file takes, when one
// thread predicts them all from a row-major float matrix, and then when it predicts them one by
// one.

#include <exception>
#include <iostream>
#include <spinney/model.hpp>

#include "cli/columns.hpp"
#include "race.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "Usage: bench_time_model MODEL FILE\n";
    return 2;
  }
  const spinney::Model model = spinney::Model::load(argv[1]);
  const decltype(bench::Rows::dense) X =
      cli::read_features(cli::CsvFile(argv[2]), model.schema().features).cast<float>();
  bench::RowMajorMatrixXd scores(X.rows(), model.outputs());
  const auto predict = [&] { model.predict_into(X, scores, {.raw = true}, {.threads = 1}); };
  const auto one_by_one = [&] {
    for (Eigen::Index i = 0; i < X.rows(); ++i) {
      model.predict_row(std::span(&X(i, 0), X.cols()), std::span(&scores(i, 0), scores.cols()),
                        {.raw = true});
    }
  };
  for (const double seconds : bench::in_turns(1, {predict, one_by_one}))
    std::cout << 1e6 * seconds / static_cast<double>(X.rows()) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench_time_model: " << error.what() << '\n';
  return 1;
}
