#include "cli/scores.hpp"

#include "cli/offsets.hpp"

namespace cli {

Eigen::MatrixXd score_file(const spinney::Model& model, const DataFile& file,
                           const std::vector<std::string>& ignored, const Eigen::MatrixXd& offsets,
                           int threads) {
  Eigen::MatrixXd scores(file.notes().rows(), model.outputs());
  Eigen::Index first = 0;
  file.read(model.schema().features, ignored, [&](const Matrix& part) {
    const Eigen::MatrixXd own = std::visit(
        [&](const auto& X) { return model.predict(X, {.raw = true}, {.threads = threads}); }, part);
    if (first + own.rows() > scores.rows()) throw Refusal(file.path() + " grew while it was read");
    scores.middleRows(first, own.rows()) = own;
    first += own.rows();
  });
  if (first != scores.rows()) throw Refusal(file.path() + " shrank while it was read");
  add_offsets(scores, offsets);
  return scores;
}

}  // namespace cli
