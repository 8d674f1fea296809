#pragma once

#include "spinney/base/buffer.hpp"
#include "spinney/base/math/digest.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/table/column_reader.hpp"
#include "spinney/table/column_survey.hpp"
#include "spinney/table/columns.hpp"
#include "spinney/table/feature_names.hpp"

namespace spinney {
namespace detail {

/// Each feature's column, or null for a feature that the model has dropped.
inline std::vector<const NamedColumn*> columns_of_features(const Columns& table,
                                                           const Schema& schema, bool imported) {
  std::vector<std::string> header;
  header.reserve(table.all().size());
  for (const NamedColumn& column : table.all()) header.push_back(column.name());
  const FeatureNames names(schema.features, imported);
  const bool by_order = names.go_by_order(header);
  if (by_order && header.size() != schema.features.size()) {
    fail(ErrorCode::invalid_data, "the ", schema.features.size(), " features have no names, so ",
         "columns are taken in order, but there are ", header.size());
  }
  std::vector<const NamedColumn*> columns;
  for (std::optional<std::size_t> place : names.columns_in(header)) {
    const std::size_t j = columns.size();
    if (by_order) place = j;
    if (!place && !names.is_dropped(j))
      fail(ErrorCode::invalid_data, "there is no column \"", names.name_in(header, j), "\"");
    columns.push_back(place ? &table.all()[*place] : nullptr);
  }
  return columns;
}

/// A second thread pays from about this many cells.
inline constexpr std::size_t cells_for_a_worker = std::size_t{1} << 16;

}  // namespace detail

SPINNEY_INLINE Eigen::MatrixXd Columns::matrix(const Schema& schema, bool imported,
                                               InputTally& tally,
                                               const Execution& execution) const {
  const std::vector<const NamedColumn*> columns =
      detail::columns_of_features(*this, schema, imported);
  const std::size_t width = columns.size();
  detail::Workers workers(execution);
  const std::size_t limit = workers.count_for(rows() * width, detail::cells_for_a_worker);
  std::vector<std::optional<detail::ColumnReader>> readers(width);
  const auto prepare = [&](std::size_t j, std::size_t /*worker*/) {
    if (columns[j] == nullptr) return;
    readers[j].emplace(*columns[j], schema.features[j],
                       columns[j]->rules({schema.missing_marks, false, imported}));
  };
  workers.run(width, prepare, limit);

  Eigen::MatrixXd X(static_cast<Eigen::Index>(rows()), std::ssize(columns));
  detail::ask_for_huge_pages(X.data(), rows() * width * sizeof(double));
  // A file's cells lie row by row, so a block of rows is read while it is in the cache.
  const bool is_from_file = !columns_.empty() && columns_[0].is_from_file();
  const std::size_t block_rows =
      is_from_file ? std::max<std::size_t>(32, (1 << 14) / columns_.size()) : 1 << 15;
  std::vector<detail::ColumnReader::Counts> counts(limit * width);
  const auto read_block = [&](std::size_t block, std::size_t worker) {
    const detail::Range range = detail::nth_block(block, block_rows, rows());
    for (std::size_t j = 0; j < width; ++j) {
      double* const out = X.data() + j * rows() + range.begin;
      if (readers[j]) {
        readers[j]->read(range, out, counts[worker * width + j]);
      } else {
        std::fill_n(out, range.size(), math::nan);
      }
    }
  };
  workers.run(detail::ceil_div(rows(), block_rows), read_block, limit);

  for (std::size_t i = width; i < counts.size(); ++i) counts[i % width].add(counts[i]);
  for (std::size_t j = 0; j < width; ++j) {
    const auto [missing, unknown, row] = counts[j];
    if (missing + unknown == 0) continue;
    InputTally::Counts& all = tally[j];
    if (all.unknown == 0 && unknown > 0) {
      all.example = detail::excerpt(columns[j]->text_at(row)) + " " + columns[j]->where(row);
    }
    all.missing += missing;
    all.unknown += unknown;
  }
  return X;
}

SPINNEY_INLINE InferredSchema infer_schema(TableParts parts, const SchemaOptions& options,
                                           const Execution& execution) {
  const Shards shards(execution.cluster.get());
  const Schema* const earlier = options.earlier;
  InferredSchema found;
  if (earlier != nullptr) found.schema = *earlier;
  if (!options.missing_marks.empty()) found.schema.missing_marks = options.missing_marks;
  const TextRules rules{found.schema.missing_marks, false, options.imported};

  detail::Workers workers(execution);
  std::vector<detail::ColumnSurvey> surveys;
  if (earlier != nullptr) {
    for (const Feature& feature : earlier->features)
      surveys.push_back(detail::ColumnSurvey::continuing(feature));
  }
  detail::Digest digest;
  const auto pass = [&](auto step) {
    std::span<const double> weights = options.weights;
    parts([&](const Columns& part) {
      std::vector<const NamedColumn*> columns;
      if (earlier != nullptr)
        columns = detail::columns_of_features(part, *earlier, options.imported);
      for (std::size_t j = 0; earlier == nullptr && j < part.all().size(); ++j) {
        const NamedColumn& column = *columns.emplace_back(&part.all()[j]);
        if (j < surveys.size()) continue;
        surveys.emplace_back(column.declared);
        digest.add(column.name(), column.is_text());
      }
      const auto survey = [&](std::size_t j, std::size_t /*worker*/) {
        if (columns[j] != nullptr)
          (surveys[j].*step)(*columns[j], columns[j]->rules(rules), weights);
      };
      workers.run(columns.size(), survey,
                  workers.count_for(part.rows() * columns.size(), detail::cells_for_a_worker));
      weights = weights.subspan(std::min(weights.size(), part.rows()));
    });
  };

  if (earlier == nullptr) pass(&detail::ColumnSurvey::count_kinds);
  shards.require_same(digest.value, "their columns");
  for (detail::ColumnSurvey& survey : surveys) survey.decide_kind(shards);
  if (std::ranges::any_of(surveys, &detail::ColumnSurvey::needs_texts))
    pass(&detail::ColumnSurvey::gather_texts);
  found.schema.features.clear();
  for (detail::ColumnSurvey& survey : surveys)
    found.schema.features.push_back(std::move(survey).feature(shards, found.warnings));
  return found;
}

}  // namespace spinney
