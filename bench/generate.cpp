#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>

#include "workload.hpp"

namespace bench {
namespace {

using Random = std::mt19937_64;

float draw_binary(double score, Random& random) {
  return std::uniform_real_distribution<>()(random) < 1 / (1 + std::exp(-score)) ? 1 : 0;
}

/// The sum over j < 14 of (x[2j] x[2j+1] + sin(2 x[j]) + x[27-j] / 2) / sqrt(1 + j).
double dense_score(const float* row, int rotation) {
  const auto x = [&](int j) { return double{row[(j + rotation) % 28]}; };
  double score = 0;
  for (int j = 0; j < 14; ++j) {
    score += (x(2 * j) * x(2 * j + 1) + std::sin(2 * x(j)) + x(27 - j) / 2) / std::sqrt(1 + j);
  }
  return score;
}

Rows dense_rows(int count, int features, int classes, Random& random) {
  Rows rows;
  rows.dense.resize(count, features);
  std::normal_distribution<float> normal;
  std::generate_n(rows.dense.data(), rows.dense.size(), [&] { return normal(random); });
  std::vector<double> odds(classes);
  for (int i = 0; i < count; ++i) {
    const float* row = &rows.dense(i, 0);
    if (classes == 2) {
      rows.labels.push_back(draw_binary(dense_score(row, 0), random));
      continue;
    }
    for (int k = 0; k < classes; ++k)
      odds[k] = std::exp(dense_score(row, k) * (k % 56 < 28 ? 1 : -1));
    rows.labels.push_back(
        static_cast<float>(std::discrete_distribution<>(odds.begin(), odds.end())(random)));
  }
  return rows;
}

Rows sparse_rows(int count, int features, Random& random) {
  std::vector<Eigen::Triplet<float>> ones;
  for (int i = 0; i < count; ++i) {
    for (int draw = 0; draw < 50; ++draw) {
      const double u = std::uniform_real_distribution<>()(random);
      ones.emplace_back(i, static_cast<int>(features * u * u * u), 1.0F);
    }
  }
  Rows rows;
  rows.sparse.resize(count, features);
  rows.sparse.setFromTriplets(ones.begin(), ones.end());
  return rows;
}

}  // namespace

Workload generate_dense(int rows, int features, int classes) {
  Random random(1);
  Workload workload;
  workload.train = dense_rows(rows, features, classes, random);
  workload.test = dense_rows(rows / 10, features, classes, random);
  workload.classes = classes;
  return workload;
}

Workload generate_categorical(int rows, int categories) {
  constexpr int numeric = 28;
  Workload workload = generate_dense(rows, numeric + 4);
  Random random(2);
  std::normal_distribution<> normal;
  Eigen::MatrixXd effects(categories, 4);
  for (double& effect : effects.reshaped()) effect = normal(random);
  for (int j = 0; j < effects.cols(); ++j) workload.categorical.push_back(numeric + j);
  for (Rows* part : {&workload.train, &workload.test}) {
    for (int i = 0; i < part->rows(); ++i) {
      double score = dense_score(&part->dense(i, 0), 0);
      for (int j = 0; j < effects.cols(); ++j) {
        const int code = std::uniform_int_distribution<>(0, categories - 1)(random);
        part->dense(i, numeric + j) = static_cast<float>(code);
        score += effects(code, j);
      }
      part->labels[i] = draw_binary(score, random);
    }
  }
  return workload;
}

Workload generate_sparse(int rows, int features) {
  Random random(1);
  Workload workload;
  workload.train = sparse_rows(rows, features, random);
  workload.test = sparse_rows(rows / 10, features, random);
  Eigen::VectorXf weights(features);
  std::normal_distribution<float> normal;
  for (int j = 0; j < features; ++j)
    weights[j] = normal(random) / std::sqrt(1 + static_cast<float>(j) / 20);

  Eigen::VectorXf sorted = workload.train.sparse * weights;
  std::sort(sorted.begin(), sorted.end());
  for (Rows* part : {&workload.train, &workload.test}) {
    const Eigen::VectorXf scores = part->sparse * weights;
    for (const float score : scores)
      part->labels.push_back(draw_binary(score - sorted[rows / 2], random));
  }
  return workload;
}

}  // namespace bench
