#include "cli/data_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/groups.hpp"

namespace cli {

bool is_libsvm(const std::string& path, const ReadingOptions& options) {
  if (!options.format.empty()) return options.format == "libsvm";
  const std::filesystem::path ending = unzipped(path).extension();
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
  if (rereads && std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_)) {
    throw Refusal(path_ + " is read several times here, so it must be a plain file");
  }
  if (shards().are_several()) take_share();
  load();
  width_ = static_cast<int>(shards().max(width_));
  if (labelled && shards().sum(notes().rows()) == 0) throw Refusal(path_ + " has no rows");
}

void DataFile::take_share() {
  std::size_t lines = 0;
  read_lines(path_, [&](std::string_view, std::size_t number) { lines = number; });
  shards().require_same(lines, "the length of " + path_);
  const auto first_of = [&](std::size_t shard) { return 1 + lines * shard / shards().count(); };
  options_.csv.lines = {first_of(shards().own()), first_of(shards().own() + 1)};
}

void DataFile::load() {
  table_.reset();
  libsvm_.reset();
  const bool whole = options_.batch_rows == 0;
  if (is_libsvm_) {
    read_libsvm_parts(path_, options_.csv, options_.first_index, options_.batch_rows,
                      [&](LibsvmRows& part) {
                        width_ = std::max(width_, part.width());
                        if (!whole) return gather_notes(part.notes);
                        libsvm_ = std::move(part);
                      });
  } else if (whole) {
    table_.emplace(path_, options_.csv);
    if (labelled_) table_->drop_empty_rows();
    if (labelled_) table_->check_has_header();
  } else {
    for_each_csv_part([&](const CsvFile& part) {
      if (labelled_) part.check_has_header();
      gather_notes(part);
    });
  }
}

CsvParts DataFile::all_notes() const {
  return [this](const auto& use) {
    if (!shards().are_several()) return use(notes());
    constexpr std::size_t part_rows = 4096;
    CsvOptions all = options_.csv;
    all.lines = {};
    if (is_libsvm_) {
      return read_libsvm_parts(path_, all, options_.first_index, part_rows,
                               [&](const LibsvmRows& part) { use(part.notes); });
    }
    read_csv_parts(path_, all, part_rows, [&](CsvFile& part) {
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
  const std::optional<std::string> beside = size_file_beside(path_);
  has_groups_ = !ids.empty() || beside;
  shards().require_same(has_groups_ ? 1 : 0, "whether a .query file lies beside " + path_);
  if (!has_groups_) return;
  Groups groups = ids.empty() ? groups_by_size(all_notes(), *beside, options_.csv.lines)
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
    if (header.empty() && !noted_.empty()) (void)part.column_named(noted_[0]);
    table_.emplace(path_, std::move(header), options_.csv);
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

CsvParts DataFile::csv_parts() const {
  return [this](const auto& use) { for_each_csv_part(use); };
}

std::vector<std::string> DataFile::skipped(std::span<const std::string> ignored) const {
  std::vector<std::string> names(ignored.begin(), ignored.end());
  for (const std::string& name : noted_) {
    if (notes().has_column(name)) names.push_back(name);
  }
  return names;
}

std::vector<spinney::Feature> DataFile::infer(std::span<const std::string> ignored,
                                              std::span<const std::string> categorical) const {
  if (!is_libsvm_) return infer_features(csv_parts(), skipped(ignored), categorical, shards());
  std::vector<spinney::Feature> features(width_);
  for (const std::string& name : categorical)
    features[find_feature(features, name)].categorical = true;
  return features;
}

std::vector<spinney::Feature> DataFile::extend(std::vector<spinney::Feature> features,
                                               std::span<const std::string> ignored) const {
  if (!is_libsvm_) add_new_categories(csv_parts(), features, skipped(ignored), shards());
  return features;
}

void DataFile::read(std::span<const spinney::Feature> features,
                    std::span<const std::string> ignored,
                    const std::function<void(Matrix)>& use) const {
  if (!is_libsvm_) {
    return for_each_csv_part(
        [&](const CsvFile& part) { use(read_features(part, features, skipped(ignored))); });
  }
  std::vector<int> left_out;
  for (const std::string& name : ignored) left_out.push_back(find_feature(features, name));
  const auto use_part = [&](const LibsvmRows& part) {
    use(part.matrix(static_cast<int>(features.size()), left_out));
  };
  if (libsvm_) return use_part(*libsvm_);
  read_libsvm_parts(path_, options_.csv, options_.first_index, options_.batch_rows, use_part);
}

int DataFile::find_feature(std::span<const spinney::Feature> features,
                           const std::string& name) const {
  const auto named = std::ranges::find(features, name, &spinney::Feature::name);
  if (named != features.end() && !name.empty()) return static_cast<int>(named - features.begin());
  const double index =
      parse_number(name, false).value_or(-1) - (is_libsvm_ ? options_.first_index : 0);
  const bool by_index = is_libsvm_ || (!features.empty() && features[0].name.empty());
  if (by_index && is_index(index, features.size())) {
    return static_cast<int>(index);
  }
  throw Refusal(in_quotes(name) + " is not a feature of " + path_);
}

}  // namespace cli
