#include <algorithm>
#include <spinney/explain/shap.hpp>
#include <string>

#include "cli/commands.hpp"
#include "cli/model_files.hpp"
#include "cli/output.hpp"
#include "cli/row_sources.hpp"
#include "cli/scores.hpp"

namespace cli {
namespace {

/// So that a row's values still add up to what `predict --raw` prints.
void add_to_bases(Eigen::MatrixXd& values, const spinney::Model& model,
                  const Eigen::MatrixXd& offsets) {
  const Eigen::Index rows = values.rows();
  Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> columns(
      values.data() + rows * model.features(), rows, model.outputs(),
      {rows * (model.features() + 1)});
  Eigen::MatrixXd bases = columns;
  add_offsets(bases, offsets);
  columns = bases;
}

}  // namespace

void shap(const ScoreArguments& arguments) {
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  const auto& features = model.schema().features;
  const RowSources sources(arguments.rows, model.origin());
  const DataFile file = open_to_score(model, arguments, sources.offset_columns());
  check_first_words(model, file);
  sources.check_link(model.link());
  const Eigen::MatrixXd offsets = sources.offsets_in(file);

  std::vector<std::string> header;
  for (int k = 0; k < model.outputs(); ++k) {
    const std::string output = model.outputs() == 1 ? "" : "_" + output_label(model, k);
    for (std::size_t j = 0; j < features.size(); ++j) {
      const std::string& name = features[j].name;
      header.push_back("shap" + output + "_" + (name.empty() ? "f" + std::to_string(j) : name));
    }
    header.push_back("base" + output);
  }

  RowPrinter printer(header, file.notes(), file.names_in(arguments.keep), arguments.json);

  // The values can be far larger than the input, so they are printed in batches.
  const Eigen::Index batch = std::max<Eigen::Index>(256, (1 << 24) / std::ssize(header));
  Eigen::Index printed = 0;
  const auto print_values = [&]<class Table>(const Table& X) {
    for (Eigen::Index first = 0; first == 0 || first < X.rows(); first += batch) {
      const Table rows = X.middleRows(first, std::min(batch, X.rows() - first));
      Eigen::MatrixXd values = shap_values(model, rows, {.threads = arguments.threads});
      if (printed + rows.rows() > offsets.rows())
        throw Refusal(file.path() + " grew while it was read");
      add_to_bases(values, model, offsets.middleRows(printed, rows.rows()));
      printed += rows.rows();
      printer.print(values);
    }
  };
  const Tally tally = file.read(model.schema(), arguments.ignore,
                                [&](const Matrix& part) { std::visit(print_values, part); });
  printer.finish();
  warn_of_surprises(tally, model, file.path());
}

}  // namespace cli
