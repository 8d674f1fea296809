// consumer MODEL: trains and saves a model, and has another file serve it.

#include <array>
#include <cstdio>
#include <exception>
#include <spinney/train.hpp>

double score(const char* path, std::span<const float> row);

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  Eigen::MatrixXd X(200, 2);
  for (int i = 0; i < X.rows(); ++i) X.row(i) << i % 10, i % 7;
  const Eigen::VectorXd y = X.col(0);
  spinney::train(spinney::Dataset(X, y), spinney::SquaredError{}).model.save(argv[1]);
  return std::abs(score(argv[1], std::array{3.0F, 0.0F}) - 3) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
