#include "real_tables.hpp"

#include <cstdlib>
#include <fstream>
#include <spinney/base/math/random.hpp>
#include <spinney/table/column_values.hpp>
#include <stdexcept>

#include "cli/data_file.hpp"

namespace bench {
namespace {

/// `test` may be empty.
Workload load_files(const std::string& training, const std::string& test, const std::string& label,
                    bool has_classes, const cli::ReadingOptions& options,
                    const std::vector<std::string>& ignored = {}) {
  const cli::DataFile train(training, options, {label}, true);
  const spinney::Schema schema = train.infer(ignored);
  const auto& features = schema.features;
  std::vector<std::string> classes;
  if (has_classes) classes = find_classes(train.notes().column(label));
  const auto rows_of = [&](cli::DataFile file) {
    file.find_groups("");
    const spinney::NamedColumn column = file.notes().column(label);
    const auto labels = has_classes ? read_classes(column, classes) : read_numbers(column);
    Rows rows{{}, {}, {labels.begin(), labels.end()}};
    file.read(schema, ignored, [&](const cli::Matrix& X) {
      rows.dense =
          std::visit([](const auto& own) { return Eigen::MatrixXd(own); }, X).cast<float>();
    });
    rows.group_sizes.assign(file.group_sizes().begin(), file.group_sizes().end());
    return rows;
  };
  Workload workload{rows_of(train),
                    test.empty() ? Rows{} : rows_of({test, options, {label}, true}),
                    static_cast<int>(classes.size()),
                    {}};
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (features[j].categorical) workload.categorical.push_back(static_cast<int>(j));
  }
  return workload;
}

}  // namespace

Workload load_table(const std::string& stem, const std::string& label, bool has_classes,
                    const std::vector<std::string>& ignored) {
  return load_files(stem + "_train.csv.gz", stem + "_test.csv.gz", label, has_classes, {}, ignored);
}

Workload load_small_set(const std::string& stem, bool has_classes) {
  const Workload whole = load_files(stem + ".csv.gz", "", "y", has_classes, {});
  const Rows& all = whole.train;
  const auto part = [&](int first, int end) {
    return Rows{all.dense.middleRows(first, end - first),
                {},
                {all.labels.begin() + first, all.labels.begin() + end}};
  };
  const int cut = all.rows() * 7 / 10;
  return {part(0, cut), part(cut, all.rows()), whole.classes, whole.categorical};
}

std::vector<SmallSet> small_sets(const std::string& collection) {
  const char* data = std::getenv("SPINNEY_DATA");
  const std::string folder = std::string(data == nullptr ? "" : data) + "/" + collection + "/";
  std::ifstream index(folder + "index.csv");
  std::string rest;
  if (!std::getline(index, rest))
    throw std::runtime_error("SPINNEY_DATA has no " + collection + "/index.csv");
  std::vector<SmallSet> sets;
  for (std::string name, loss; std::getline(index, name, ',') && std::getline(index, loss, ',') &&
                               std::getline(index, rest);)
    sets.push_back({name, loss, folder + name});
  return sets;
}

std::vector<std::string> large_table_names() {
  std::vector<std::string> names;
  for (const SmallSet& set : small_sets("large")) names.push_back(set.name);
  return names;
}

Workload load_headerless(const std::string& stem) {
  return load_files(stem + "_train.tsv.gz", stem + "_test.tsv.gz", "0", true,
                    {.csv = {.has_header = false}});
}

Workload load_ranking(const std::string& stem) {
  return load_files(stem + "_train.svm.gz", stem + "_test.svm.gz", "label", false, {});
}

Workload divided_again(const Workload& workload, std::uint64_t seed) {
  Workload result = workload;
  const int total = workload.train.rows() + workload.test.rows();
  for (Rows* to : {&result.train, &result.test}) {
    *to = {};
    to->dense.resize(total, workload.train.features());
  }
  const spinney::detail::RandomStream random(seed, spinney::detail::Purpose::folds);
  std::uint64_t unit = 0;
  for (const Rows* from : {&workload.train, &workload.test}) {
    const bool grouped = !from->group_sizes.empty();
    for (int row = 0, group = 0; row < from->rows(); ++group) {
      const int size = grouped ? from->group_sizes[group] : 1;
      Rows& to = random[unit++] % 5 == 0 ? result.test : result.train;
      to.dense.middleRows(to.rows(), size) = from->dense.middleRows(row, size);
      to.labels.insert(to.labels.end(), from->labels.begin() + row,
                       from->labels.begin() + row + size);
      if (grouped) to.group_sizes.push_back(size);
      row += size;
    }
  }
  for (Rows* to : {&result.train, &result.test}) {
    to->dense.conservativeResize(to->rows(), Eigen::NoChange);
  }
  return result;
}

}  // namespace bench
