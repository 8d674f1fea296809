#include "cli/data_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <spinney/model/sparse_indices.hpp>
#include <utility>

#include "cli/bytes.hpp"
#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/groups.hpp"
#include "cli/warnings.hpp"

namespace cli {

void add_up(Tally& tally, const Shards& shards) {
  std::vector<std::array<std::size_t, 3>> own;
  for (std::size_t j = 0; j < tally.features.size(); ++j) {
    if (tally.is_complete(j)) continue;
    own.push_back({j, std::exchange(tally[j].missing, 0), std::exchange(tally[j].unknown, 0)});
  }
  for (const auto& [j, missing, unknown] : shards.join(std::move(own))) {
    tally[j].missing += missing;
    tally[j].unknown += unknown;
  }
}

bool is_libsvm(const std::string& path, const ReadingOptions& options) {
  if (!options.format.empty()) return options.format == "libsvm";
  const std::string ending = ending_of(unzipped(path));
  return ending == ".svm" || ending == ".libsvm" || ending == ".svmlight";
}

DataFile::DataFile(std::string path, const ReadingOptions& options, std::vector<std::string> noted,
                   bool labelled)
    : path_(std::move(path)),
      options_(options),
      noted_(std::move(noted)),
      labelled_(labelled),
      is_libsvm_(cli::is_libsvm(path_, options)),
      width_(options.features) {
  const bool rereads = options.batch_rows > 0 || shards().are_several();
  const bool is_stream = path_ == standard_input || (std::filesystem::exists(path_) &&
                                                     !std::filesystem::is_regular_file(path_));
  if (rereads && is_stream) {
    throw Refusal(path_ + " is read several times here, so it must be a plain file");
  }
  if (shards().are_several()) take_share();
  const std::size_t empty_rows = shards().sum(load());
  if (empty_rows > 0) {
    warn({spinney::WarningCode::unused_input,
          path_ + " has " + counted(empty_rows, "row") + " of only empty cells; " +
              (labelled ? "those are left out" : "those are scored as rows of missing values") +
              ", so remove them if they are no data"});
  }
  width_ = static_cast<int>(shards().max(width_));
  if (labelled && shards().sum(notes().rows()) == 0) throw Refusal(path_ + " has no rows");
}

std::vector<std::string> DataFile::names_in(std::span<const std::string> lists) const {
  return split_lists(
      lists, [this](const std::string& name) { return std::ranges::count(header_, name) > 0; });
}

std::optional<std::string> DataFile::beside(const std::string& ending) const {
  std::optional<std::string> found = file_beside(path_, ending);
  shards().require_same(found ? 1 : 0, "whether a " + ending + " file lies beside " + path_);
  return found;
}

std::optional<std::size_t> DataFile::first_line_with_no_label() const {
  for (std::size_t row = 0; is_libsvm_ && row < notes().rows(); ++row) {
    if (notes().cell(row, 0).empty() && notes().cell(row, 1).empty()) return notes().line_of(row);
  }
  return {};
}

void DataFile::take_share() {
  std::size_t lines = 0;
  read_lines(path_, [&](std::string_view, std::size_t number) { lines = number; });
  shards().require_same(lines, "the length of " + path_);
  const auto first_of = [&](std::size_t shard) { return 1 + lines * shard / shards().count(); };
  options_.csv.lines = {first_of(shards().own()), first_of(shards().own() + 1)};
}

std::size_t DataFile::load() {
  table_.reset();
  libsvm_.reset();
  const bool whole = options_.batch_rows == 0;
  std::size_t empty_rows = 0;
  if (is_libsvm_) {
    read_libsvm_parts(path_, options_, options_.batch_rows, [&](LibsvmRows& part) {
      width_ = std::max(width_, part.width());
      if (!whole) return gather_notes(part.notes);
      libsvm_ = std::move(part);
    });
    return empty_rows;
  }
  read_csv_parts(path_, options_.csv, options_.batch_rows, [&](CsvFile& part) {
    if (header_.empty()) {
      header_ = part.header();
      noted_ = names_in(noted_);
    }
    for (std::size_t row = 0; row < part.rows() && part.header().size() > 1; ++row) {
      empty_rows += part.is_empty(row) ? 1 : 0;
    }
    if (labelled_) part.drop_empty_rows();
    if (labelled_) part.check_has_header();
    if (!whole) return gather_notes(part);
    table_ = std::move(part);
  });
  return empty_rows;
}

CsvParts DataFile::all_notes() const {
  return [this](const auto& use) {
    if (!shards().are_several()) return use(notes());
    constexpr std::size_t part_rows = 4096;
    ReadingOptions all = options_;
    all.csv.lines = {};
    if (is_libsvm_) {
      return read_libsvm_parts(path_, all, part_rows,
                               [&](const LibsvmRows& part) { use(part.notes); });
    }
    read_csv_parts(path_, all.csv, part_rows, [&](CsvFile& part) {
      part.drop_empty_rows();
      use(part);
    });
  };
}

void DataFile::find_groups(const std::string& column) {
  std::size_t qids = 0;
  for (std::size_t row = 0; is_libsvm_ && row < notes().rows(); ++row) {
    qids += notes().cell(row, 1).empty() ? 0 : 1;
  }
  const std::string ids = shards().sum(qids) > 0 ? "qid" : column;
  const std::optional<std::string> sizes = beside(".query");
  has_groups_ = !ids.empty() || sizes;
  if (!has_groups_) return;
  Groups groups = ids.empty() ? groups_by_size(all_notes(), *sizes, options_.csv.lines)
                              : groups_by_id(all_notes(), ids, options_.csv.lines);
  group_sizes_ = std::move(groups.sizes);
  if (!shards().are_several()) return;
  options_.csv.lines = groups.lines;
  load();
}

void DataFile::gather_notes(const CsvFile& part) {
  if (!table_) {
    std::vector<std::string> header = part.header();
    std::erase_if(header, [&](const std::string& name) {
      return !is_libsvm_ && std::ranges::count(noted_, name) == 0;
    });
    // The whole header makes the better message.
    if (header.empty() && !noted_.empty() && labelled_) (void)part.column_named(noted_[0]);
    table_.emplace(path_, std::move(header), options_.csv);
    table_->set_opening(part.opening());
  }
  std::vector<std::size_t> columns;
  for (const std::string& name : table_->header()) columns.push_back(part.column_named(name));
  std::vector<std::string> cells(columns.size());
  for (std::size_t row = 0; row < part.rows(); ++row) {
    for (std::size_t c = 0; c < cells.size(); ++c) cells[c] = part.cell(row, columns[c]);
    table_->add_row(cells, part.line_of(row));
  }
}

void DataFile::for_each_csv_part(const std::function<void(const CsvFile&)>& use) const {
  if (options_.batch_rows == 0) return use(*table_);
  read_csv_parts(path_, options_.csv, options_.batch_rows, [&](CsvFile& part) {
    if (labelled_) part.drop_empty_rows();
    use(part);
  });
}

void DataFile::for_each_libsvm_part(const std::function<void(const LibsvmRows&)>& use) const {
  if (libsvm_) return use(*libsvm_);
  read_libsvm_parts(path_, options_, options_.batch_rows, use);
}

std::vector<std::string> DataFile::skipped(std::span<const std::string> ignored) const {
  std::vector<std::string> names = names_in(ignored);
  for (const std::string& name : noted_) {
    if (notes().has_column(name)) names.push_back(name);
  }
  return names;
}

std::vector<std::int32_t> DataFile::columns_in_use(std::vector<std::int32_t> known) const {
  std::vector<bool> is_listed(width_);
  for_each_libsvm_part([&](const LibsvmRows& part) {
    for (const int column : part.features) {
      if (!is_listed.at(column)) known.push_back(column);
      is_listed[column] = true;
    }
  });
  known = shards().join(std::move(known));
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  return known;
}

spinney::Schema DataFile::infer(std::span<const std::string> ignored,
                                std::span<const spinney::Feature> declared,
                                std::span<const double> weights) const {
  if (!is_libsvm_) {
    const auto parts = [&](const auto& use) {
      for_each_csv_part(
          [&](const CsvFile& part) { use(columns_but(part, skipped(ignored), declared)); });
    };
    auto [schema, warnings] = spinney::infer_schema(parts, {weights}, execution());
    warn(warnings);
    return std::move(schema);
  }
  // Up to this, the model keeps the table's width, and so takes the caller's matrix as it is.
  constexpr int most_unused = 1 << 20;
  std::vector<std::int32_t> used;
  if (width_ > most_unused) used = columns_in_use({width_ - 1});
  spinney::Schema schema = width_ - std::ssize(used) > most_unused
                               ? spinney::sparse_schema(std::move(used))
                               : spinney::Schema{std::vector<spinney::Feature>(width_)};
  for (const spinney::Feature& feature : declared) {
    if (!feature.categorical) throw Refusal("--order is for text, and " + path_ + " is LibSVM");
    schema.features[find_feature(schema, feature.name)].categorical = true;
  }
  return schema;
}

spinney::Forest DataFile::extend(spinney::Forest forest, std::span<const std::string> ignored,
                                 std::span<const double> weights) const {
  spinney::Schema& schema = forest.schema;
  const auto parts = [&](const auto& use) {
    for_each_csv_part(
        [&](const CsvFile& part) { use(columns_for(part, schema.features, skipped(ignored))); });
  };
  if (!is_libsvm_) {
    schema = spinney::infer_schema(parts, {weights, {}, &schema, options_.csv.for_imported_model},
                                   execution())
                 .schema;
  }
  if (!is_libsvm_ || schema.sparse_indices.empty()) return forest;
  spinney::Schema wider = spinney::sparse_schema(columns_in_use(schema.sparse_indices));
  return with_wider_schema(std::move(forest), std::move(wider));
}

Tally DataFile::read(const spinney::Schema& schema, std::span<const std::string> ignored,
                     const std::function<void(Matrix)>& use) const {
  Tally tally;
  if (!is_libsvm_) {
    for_each_csv_part([&](const CsvFile& part) {
      use(columns_for(part, schema.features, skipped(ignored))
              .matrix(schema, options_.csv.for_imported_model, tally, execution()));
    });
    return tally;
  }
  std::vector<int> left_out;
  for (const std::string& name : names_in(ignored)) left_out.push_back(find_feature(schema, name));
  for_each_libsvm_part([&](const LibsvmRows& part) {
    SparseRows X = part.matrix(schema, left_out);
    for (Eigen::Index e = 0; e < X.nonZeros(); ++e) {
      if (std::isnan(X.valuePtr()[e])) ++tally[X.innerIndexPtr()[e]].missing;
    }
    use(std::move(X));
  });
  return tally;
}

int DataFile::find_feature(const spinney::Schema& schema, const std::string& name) const {
  const std::vector<spinney::Feature>& features = schema.features;
  const auto named = std::ranges::find(features, name, &spinney::Feature::name);
  if (named != features.end() && !name.empty()) return static_cast<int>(named - features.begin());
  const double index =
      parse_number(name, false).value_or(-1) - (is_libsvm_ ? options_.first_index : 0);
  const bool by_index = is_libsvm_ || (!features.empty() && features[0].name.empty());
  if (by_index && is_index(index, schema.columns())) {
    if (const std::optional<int> feature = feature_at(schema, static_cast<int>(index)))
      return *feature;
  }
  throw Refusal(in_quotes(name) + " is not a feature of " + path_);
}

}  // namespace cli
