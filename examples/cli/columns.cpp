#include "cli/columns.hpp"

#include <algorithm>
#include <set>
#include <spinney/table/feature_names.hpp>

namespace cli {

spinney::Columns columns_but(const CsvFile& file, std::span<const std::string> skipped,
                             std::span<const spinney::Feature> declared) {
  std::set<std::size_t> left_out;
  for (const std::string& name : skipped) left_out.insert(file.column_named(name));
  for (const spinney::Feature& feature : declared) (void)file.column_named(feature.name);
  spinney::Columns columns;
  for (std::size_t c = 0; c < file.header().size(); ++c) {
    if (left_out.contains(c) || file.header()[c].empty()) continue;
    spinney::NamedColumn column = file.column(file.header()[c]);
    const auto known = std::ranges::find(declared, column.name(), &spinney::Feature::name);
    if (known != declared.end()) column.declared = *known;
    columns.add(std::move(column));
  }
  return columns;
}

spinney::Columns columns_for(const CsvFile& file, std::span<const spinney::Feature> features,
                             std::span<const std::string> ignored) {
  const spinney::FeatureNames names(features, file.options().for_imported_model);
  const std::vector<std::string>& header = file.header();
  if (names.go_by_order(header)) {
    file.check_has_header();
    spinney::Columns columns = columns_but(file, ignored);
    const std::size_t count = columns.all().size();
    if (count == features.size()) return columns;
    throw Refusal("the model's " + std::to_string(features.size()) +
                  " features have no names, so columns are taken in order, but " + file.path() +
                  " has " + std::to_string(count) +
                  (count > features.size() ? "; leave the others out with --ignore" : ""));
  }
  spinney::Columns columns;
  std::vector<bool> is_taken(header.size());
  for (std::size_t j = 0; const std::optional<std::size_t> found : names.columns_in(header)) {
    if (names.is_dropped(j++)) continue;
    // This refuses a name that the header lacks or has twice.
    const std::size_t c = file.column_named(found ? header[*found] : names.name_in(header, j - 1));
    if (!is_taken[c]) columns.add({header[c], file, c});
    is_taken[c] = true;
  }
  return columns;
}

Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored) {
  return columns_for(file, features, ignored).matrix({{features.begin(), features.end()}});
}

spinney::DatasetOptions dataset_options(const spinney::Schema& schema) {
  spinney::DatasetOptions options{.class_labels = schema.class_labels};
  spinney::describe_features(schema, options);
  return options;
}

}  // namespace cli
