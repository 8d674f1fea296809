#include "cli/scores.hpp"

#include <algorithm>
#include <utility>

#include "cli/row_sources.hpp"
#include "cli/warnings.hpp"

namespace cli {

DataFile open_for(const spinney::Model& model, const std::string& path, ReadingOptions reading,
                  std::vector<std::string> noted, bool labelled) {
  std::vector<std::string> marks = model.schema().missing_marks;
  for (const std::string& mark : reading.csv.missing_marks) {
    if (std::ranges::count(marks, mark) == 0) marks.push_back(mark);
  }
  reading.csv.missing_marks = std::move(marks);
  reading.csv.for_imported_model = model.origin().library != spinney::Library::spinney;
  for (const spinney::Feature& feature : model.schema().features) {
    for (const std::string& label : feature.categories)
      reading.csv.keeps_spaces |= spinney::spelling::trimmed(label) != label;
  }
  return {path, reading, std::move(noted), labelled};
}

DataFile open_to_score(const spinney::Model& model, const ScoreArguments& arguments,
                       std::vector<std::string> noted) {
  noted.insert(noted.end(), arguments.keep.begin(), arguments.keep.end());
  return open_for(model, arguments.file, arguments.reading, std::move(noted), false);
}

void check_first_words(const spinney::Model& model, const DataFile& file) {
  const std::optional<std::size_t> line = file.first_line_with_no_label();
  if (!line || file.options().weighted_labels) return;
  const std::string remedy =
      "; give --weighted-labels if it starts with label:weight, or else --no-weighted-labels";
  if (model.origin().weight_column == label_weight_column) {
    throw Refusal(file.path(), *line, " may have no label" + remedy);
  }
  warn({spinney::WarningCode::unused_input,
        file.path() + ", line " + std::to_string(*line) + " is read as having no label" + remedy});
}

void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path) {
  if (tally.features.empty()) return;
  try {
    warn(path, model.inputs().warnings(tally));
  } catch (const spinney::Error& error) {
    warn(path, unknown_category_warnings(tally, model.schema()));
    throw Refusal(path + ": " + error.what());
  }
}

Scores score_file(const spinney::Model& model, const DataFile& file,
                  const std::vector<std::string>& ignored, const Eigen::MatrixXd& offsets,
                  int threads) {
  Eigen::MatrixXd scores(file.notes().rows(), model.outputs());
  Eigen::Index first = 0;
  Tally tally = file.read(model.schema(), ignored, [&](const Matrix& part) {
    const Eigen::MatrixXd own = std::visit(
        [&](const auto& X) { return model.predict(X, {.raw = true}, {.threads = threads}); }, part);
    if (first + own.rows() > scores.rows()) throw Refusal(file.path() + " grew while it was read");
    scores.middleRows(first, own.rows()) = own;
    first += own.rows();
  });
  if (first != scores.rows()) throw Refusal(file.path() + " shrank while it was read");
  add_offsets(scores, offsets);
  add_up(tally, file.shards());
  return {std::move(scores), std::move(tally)};
}

}  // namespace cli
