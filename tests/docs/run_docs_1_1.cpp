// Runs each block of C++ in release 1.1's docs, in the current folder, on one made-up table.

#include "compatibility/docs_1_1.cpp"

namespace {

constexpr int rows = 300;

Eigen::VectorXd column_of(int first, double (*value)(int)) {
  Eigen::VectorXd column(rows);
  for (int i = 0; i < rows; ++i) column[i] = value(first + i);
  return column;
}

Eigen::MatrixXd features_from(int first) {
  Eigen::MatrixXd features(rows, 6);
  for (int i = 0, k = first; i < rows; ++i, ++k)
    features.row(i) << 20 + k % 53, k * k % 101, k % 3, 86400.0 * k, k % 17, k % 5;
  return features;
}

std::vector<std::string> texts_of(const char* prefix, int (*number)(int)) {
  std::vector<std::string> texts;
  for (int i = 0; i < rows; ++i) texts.push_back(prefix + std::to_string(number(i)));
  return texts;
}

double label_of(int k) { return (k % 53 > 25) != (k % 11 == 0) ? 1 : 0; }

const std::array<float, 6> one_row{41, 7, 1, 0, 3, 2};
std::array<double, 3> room;

}  // namespace

const Eigen::MatrixXd X = features_from(0), X_test = features_from(rows);
const Eigen::VectorXd y = column_of(0, label_of), y_test = column_of(rows, label_of),
                      w = X.col(5).array() + 1, ages = X.col(0), claims = X.col(2),
                      years = X.col(4).array() + 1, relevance = X.col(5);
const std::vector<std::string> cities = texts_of("city ", [](int i) { return i % 3; }),
                               files{"one"},
                               query_ids = texts_of("query ", [](int i) { return i / 10; });
const std::span<const float> row = one_row;
const std::span<double> out(room);
const spinney::Dataset data(X, y,
                            {.feature_names = {"age", "size", "city", "since", "income", "kind"},
                             .categories = {{2, {"Bergen", "Oslo", "Troms"}}},
                             .notations = {{3, spinney::Notation::date}}}),
    held_out = data.with_rows(X_test, y_test);
const spinney::Model model = spinney::train(data, spinney::Softmax{3}, {.rounds = 5}).model;
const spinney::Fit fit = spinney::train(data, spinney::BinaryLogLoss{}, {.rounds = 5});

Eigen::MatrixXd read_matrix(const std::string& /*file*/) { return X; }

int main() {
  using namespace release_1_1;
  model.save("model.txt", spinney::Format::lightgbm);
  std::filesystem::remove("run.checkpoint");
  int status = 0;
  for (int number = 0;
       const auto block : {block1,  block2,  block3,  block4,  block5,  block6,  block7,  block8,
                           block9,  block10, block11, block12, block13, block14, block15, block16,
                           block17, block18, block19, block20, block21, block22, block23, block24,
                           block25, block26, block27, block28, block29, block30, block31}) {
    ++number;
    try {
      block();
    } catch (const spinney::Error& error) {
      // The changelog has this step: a model that was trained with offsets must be given some.
      if (block == block24 && std::string_view(error.what()).find("offsets") != std::string::npos)
        continue;
      std::cerr << "Block " << number << ": " << error.what() << '\n';
      status = 1;
    }
  }
  return status;
}
