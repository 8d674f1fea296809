#include <algorithm>
#include <spinney/explain/shap.hpp>
#include <string>
#include <utility>

#include "cli/commands.hpp"
#include "cli/data_file.hpp"
#include "cli/model_files.hpp"
#include "cli/print_csv.hpp"

namespace cli {

void shap(const ScoreArguments& arguments) {
  spinney::Model model = load_model(arguments.model, arguments.model_options);
  if (arguments.rounds) model = model.first_rounds(*arguments.rounds);
  const auto& features = model.schema().features;
  const DataFile file(arguments.file, arguments.reading, {}, false);

  std::vector<std::string> header;
  for (int k = 0; k < model.outputs(); ++k) {
    const std::string output = model.outputs() == 1 ? "" : "_" + output_label(model, k);
    for (std::size_t j = 0; j < features.size(); ++j) {
      const std::string& name = features[j].name;
      header.push_back("shap" + output + "_" + (name.empty() ? "f" + std::to_string(j) : name));
    }
    header.push_back("base" + output);
  }

  // The values can be far larger than the input, so they are printed in batches.
  const Eigen::Index batch = std::max<Eigen::Index>(256, (1 << 24) / std::ssize(header));
  const auto print_values = [&]<class Table>(const Table& X) {
    for (Eigen::Index first = 0; first == 0 || first < X.rows(); first += batch) {
      const Table rows = X.middleRows(first, std::min(batch, X.rows() - first));
      const Eigen::MatrixXd values = shap_values(model, rows, {.threads = arguments.threads});
      print_header(std::exchange(header, {}));
      print_rows(values);
    }
  };
  file.read(features, arguments.ignore,
            [&](const Matrix& part) { std::visit(print_values, part); });
}

}  // namespace cli
