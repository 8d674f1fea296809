#include "cli/row_sources.hpp"

#include <algorithm>
#include <iostream>
#include <optional>
#include <spinney/table/column_values.hpp>
#include <utility>

#include "cli/warnings.hpp"

namespace cli {
namespace {

/// A file of numbers with a line for each row of `file`: this rank's rows x its columns.
Eigen::MatrixXd read_beside(const DataFile& file, const std::string& path, bool are_weights) {
  const CsvFile numbers(path, {.has_header = false, .aligned = true});
  const Shards::Place place = file.shards().place(file.notes().rows());
  if (numbers.rows() != place.total) {
    throw Refusal(path + " has " + counted(numbers.rows(), "row") + ", but " + file.path() +
                  " has " + std::to_string(place.total));
  }
  Eigen::MatrixXd own(file.notes().rows(), numbers.header().size());
  for (Eigen::Index k = 0; k < own.cols(); ++k) {
    const spinney::NamedColumn column = numbers.column(numbers.header()[k]);
    const std::vector<double> all = are_weights ? read_weights(column) : read_numbers(column);
    std::copy_n(all.data() + place.first, own.rows(), own.col(k).data());
  }
  return own;
}

void warn_of_unused(const std::optional<std::string>& path, const std::string& reason) {
  if (path) warn({spinney::WarningCode::unused_input, *path + " is not used, since " + reason});
}

}  // namespace

RowSources::RowSources(const RowArguments& flags, spinney::Origin model)
    : flags_(flags), used_(std::move(model)) {
  if (flags.no_weight || !flags.weight.empty()) {
    used_.has_weights = !flags.no_weight;
    used_.weight_column = flags.weight;
  }
  if (flags.no_offset || !flags.offsets.empty() || !flags.exposure.empty()) {
    used_.has_offsets = !flags.no_offset;
    used_.offset_columns = flags.offsets;
    used_.exposure_column = flags.exposure;
  }
  if (!flags.group.empty()) used_.group_column = flags.group;
}

std::vector<std::string> RowSources::offset_columns() const {
  std::vector<std::string> names = used_.offset_columns;
  if (has_exposure()) names.push_back(used_.exposure_column);
  return names;
}

std::vector<std::string> RowSources::columns() const {
  std::vector<std::string> names = offset_columns();
  names.insert(names.end(), {used_.weight_column, used_.group_column});
  std::erase(names, "");
  return names;
}

void RowSources::check_flags(const DataFile& file) const {
  std::vector<std::string> names = file.names_in(flags_.offsets);
  names.insert(names.end(), {flags_.exposure, flags_.weight, flags_.group});
  for (const std::string& name : names) {
    if (name.empty() || file.notes().has_column(name)) continue;
    if (!file.is_libsvm()) (void)file.notes().column_named(name);
    throw Refusal(file.path() + " is LibSVM, and has no column " + in_quotes(name) +
                  "; use --weighted-labels, or put a .weight, .init or .query file beside it");
  }
}

void RowSources::check_link(spinney::Link link) const {
  if (!has_exposure() || link == spinney::Link::exp) return;
  throw Refusal(
      "--exposure needs a loss with a log link: poisson, gamma or tweedie; for others, use "
      "--offset or --no-offset");
}

void RowSources::adopt(const DataFile& file) {
  const std::string weight = weight_in(file);
  const bool has_weights = !weight.empty() || (!flags_.no_weight && file.beside(".weight"));
  if (!has_weights) warn_of_lacking_weights(file);
  used_.has_weights = has_weights;
  used_.weight_column = weight;
  used_.group_column = group_in(file);
  used_.offset_columns = file.names_in(used_.offset_columns);
  used_.has_offsets |= !flags_.no_offset && file.beside(".init");
}

std::string RowSources::weight_in(const DataFile& file) const {
  for (const std::string& name : {used_.weight_column, std::string(label_weight_column)}) {
    if (!flags_.no_weight && !name.empty() && file.notes().has_column(name)) return name;
  }
  return "";
}

std::string RowSources::group_in(const DataFile& file) const {
  const bool has_it = !flags_.group.empty() || file.notes().has_column(used_.group_column);
  return has_it ? used_.group_column : "";
}

std::vector<double> RowSources::weights_in(const DataFile& file) const {
  if (flags_.no_weight) return {};
  const std::optional<std::string> beside = file.beside(".weight");
  if (const std::string column = weight_in(file); !column.empty()) {
    warn_of_unused(beside, "the weights are in " + in_quotes(column));
    if (flags_.weight.empty() && !file.is_libsvm()) {
      std::cerr << "The weights are taken from column " << in_quotes(column)
                << ", as in training.\n";
    }
    return read_weights(file.notes().column(column));
  }
  if (beside) {
    const Eigen::MatrixXd weights = read_beside(file, *beside, true);
    if (weights.cols() != 1) throw Refusal(*beside + " must have one weight on a line");
    std::cerr << "The weights are taken from " << *beside << ".\n";
    return {weights.data(), weights.data() + weights.size()};
  }
  warn_of_lacking_weights(file);
  return {};
}

void RowSources::warn_of_lacking_weights(const DataFile& file) const {
  if (!used_.has_weights) return;
  const bool by_column = !file.is_libsvm() && !used_.weight_column.empty();
  warn({spinney::WarningCode::unused_input,
        file.path() + " is used and scored without weights, though training had them; give it " +
            (by_column ? "the column " + in_quotes(used_.weight_column) : "a .weight file")});
}

Eigen::MatrixXd RowSources::offsets_in(const DataFile& file) const {
  Eigen::MatrixXd none(file.notes().rows(), 0);
  if (flags_.no_offset) return none;
  const std::optional<std::string> beside = file.beside(".init");
  if (!used_.has_offsets) {
    warn_of_unused(beside, "the model has no note of offsets; give --no-offset to confirm that");
    return none;
  }
  const std::vector<std::string> names = file.names_in(offset_columns());
  const auto lacking = std::ranges::find_if_not(
      names, [&](const std::string& name) { return file.notes().has_column(name); });
  if (!names.empty() && lacking == names.end()) {
    warn_of_unused(beside, "the offsets come from column " + in_quotes(names[0]));
    return offsets_from_columns(file);
  }
  if (beside) {
    std::cerr << "The offsets are taken from " << *beside << ".\n";
    return read_beside(file, *beside, false);
  }
  throw Refusal("the scores need offsets, but " + file.path() + " has no " +
                (names.empty() ? ".init file beside it" : "column " + in_quotes(*lacking)) +
                "; give --offset, --exposure or --no-offset");
}

Eigen::MatrixXd RowSources::offsets_from_columns(const DataFile& file) const {
  const CsvFile& notes = file.notes();
  const std::vector<std::string> names = file.names_in(used_.offset_columns);
  Eigen::MatrixXd offsets =
      Eigen::MatrixXd::Zero(notes.rows(), std::max<std::size_t>(names.size(), 1));
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::ranges::copy(read_numbers(notes.column(names[k])), offsets.col(k).data());
  }
  if (!has_exposure()) return offsets;
  const spinney::NamedColumn column = notes.column(used_.exposure_column);
  const std::vector<double> exposures = read_numbers(column, "exposure");
  for (std::size_t row = 0; row < exposures.size(); ++row) {
    if (exposures[row] <= 0) column.refuse(row, "an exposure must be above 0");
    offsets.row(row).array() += spinney::math::log(exposures[row]);
  }
  return offsets;
}

bool RowSources::has_same_offsets(const spinney::Origin& model) const {
  if (used_.has_offsets != model.has_offsets) return false;
  const bool model_names_none = model.offset_columns.empty() && model.exposure_column.empty();
  return model_names_none || (used_.offset_columns == model.offset_columns &&
                              used_.exposure_column == model.exposure_column);
}

spinney::Forest RowSources::noted_in(spinney::Forest forest) const {
  spinney::Origin origin = origin_of(forest);
  origin.has_offsets = used_.has_offsets;
  origin.offset_columns = used_.offset_columns;
  origin.exposure_column = used_.exposure_column;
  origin.has_weights = used_.has_weights;
  origin.weight_column = used_.weight_column;
  origin.group_column = used_.group_column;
  set_origin(forest, origin);
  return forest;
}

void add_offsets(Eigen::MatrixXd& scores, const Eigen::MatrixXd& offsets) {
  if (offsets.cols() > 1 && offsets.cols() != scores.cols()) {
    throw Refusal("there are " + std::to_string(offsets.cols()) + " columns of offsets for " +
                  counted(scores.cols(), "output"));
  }
  for (Eigen::Index k = 0; k < scores.cols() && offsets.cols() > 0; ++k) {
    scores.col(k) += offsets.col(k % offsets.cols());
  }
}

}  // namespace cli
