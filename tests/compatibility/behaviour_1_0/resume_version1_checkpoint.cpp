// Resumes version1/checkpoint.spinney through the library. Run it in its own folder.

#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <spinney/train.hpp>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "../version1_account.hpp"
#include "expect.hpp"

namespace {

constexpr const char* frozen_checkpoint = "../version1/checkpoint.spinney";
constexpr int saved_rounds = 3;

/// The rows that the checkpoint was trained and validated on: ten features, and then the class.
spinney::Dataset read_saved_rows() {
  std::ifstream file("version1_checkpoint_rows.txt");
  Eigen::MatrixXd rows(600, 11);
  for (double& x : rows.reshaped<Eigen::RowMajor>()) {
    std::string word;
    if (!(file >> word)) throw std::runtime_error("cannot read version1_checkpoint_rows.txt");
    x = std::stod(word);
  }
  const Eigen::MatrixXd X = rows.leftCols(10);
  return {X,
          rows.col(10),
          {.categorical = {2, 6},
           .feature_names = {"size", "two words", "a=b:c", "größe", "花", "x,y", "colour",
                             "quo\"te", "i", "j"},
           .categories = {{6, {"red", "grün", "light blue"}}},
           .class_labels = {"low", "middle", "high"}}};
}

struct WatchedRun {
  spinney::Fit fit;
  std::vector<int> rounds_trained;
};

WatchedRun run_six_rounds(const spinney::Dataset& data, const std::filesystem::path& checkpoint) {
  std::vector<int> rounds_trained;
  const auto note_round = [&](const spinney::Progress& progress) {
    rounds_trained.push_back(progress.rounds_done);
    return true;
  };
  const spinney::Fit fit = spinney::train(
      data, spinney::Softmax{3},
      {.rounds = 6,
       .learning_rate = 0.3,
       .tree = {.max_leaves = 6, .categorical = {.min_group_rows = 10}}},
      {.validation = data, .keep_going = note_round, .checkpoint = {.path = checkpoint}});
  return {fit, rounds_trained};
}

/// Leaves out the attributes, which tell a checkpoint from a model.
std::string trees_as_text(const spinney::Model& model, int rounds) {
  spinney::Forest forest = model.first_rounds(rounds).forest();
  forest.attributes.clear();
  return version1::contents(forest);
}

void check_resuming(const std::filesystem::path& copy) {
  const spinney::Dataset data = read_saved_rows();
  const std::string saved = trees_as_text(spinney::Model::load(copy), saved_rounds);

  const WatchedRun resumed = run_six_rounds(data, copy);
  EXPECT(resumed.rounds_trained == std::vector{4, 5, 6});
  EXPECT(trees_as_text(resumed.fit.model, saved_rounds) == saved);
  const std::vector<double>& curve = resumed.fit.history.at(0).values;
  EXPECT(curve.size() == 6 && curve[0] == 0.7013116972197683 && curve[1] == 0.6219057804548684 &&
         curve[2] == 0.5710816993542811 && curve[5] < curve[2]);
  EXPECT(spinney::Model::load(copy).rounds() == 6);

  // A release may train other trees, and an unbroken run then never passes through the checkpoint.
  const WatchedRun unbroken = run_six_rounds(data, {});
  if (trees_as_text(unbroken.fit.model, saved_rounds) == saved) {
    EXPECT(trees_as_text(resumed.fit.model, 6) == trees_as_text(unbroken.fit.model, 6));
    EXPECT(curve == unbroken.fit.history.at(0).values);
  }
}

/// Resuming replaces the file, so it is given a copy.
class CheckpointCopy {
 public:
  CheckpointCopy() { std::filesystem::copy_file(frozen_checkpoint, path_); }
  CheckpointCopy(const CheckpointCopy&) = delete;
  CheckpointCopy& operator=(const CheckpointCopy&) = delete;
  ~CheckpointCopy() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("spinney-checkpoint-" + std::to_string(std::random_device{}()));
};

}  // namespace

int main() try {
  check_resuming(CheckpointCopy().path());
  return frozen::failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
