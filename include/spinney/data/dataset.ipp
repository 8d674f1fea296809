#pragma once

#include <vector>

#include "spinney/data/dataset.hpp"
#include "spinney/data/dataset_builder.hpp"

namespace spinney {
namespace detail {

template <class Table>
std::size_t count_rows(const Table& X, const Numbers& /*y*/) {
  return X.rows;
}

inline std::size_t count_rows(const Batches& /*X*/, const Numbers& y) { return count_rows(y); }

}  // namespace detail

template <class Table>
void BatchSink::take(const Table& table) {
  if (table.rows > rows_ - next_row_) {
    detail::fail(ErrorCode::invalid_data, "the batches have more rows than the ", rows_, " labels");
  }
  reader_ != nullptr ? reader_->add(table, next_row_) : sample_->add(table, next_row_);
  next_row_ += table.rows;
}

template <class Table>
void Dataset::bin(const Table& X, Numbers y, const DatasetOptions& options,
                  const Execution& execution) {
  const detail::Ranks ranks(execution.cluster.get());
  const std::size_t count = detail::count_rows(X, y);
  ranks.together([&] {
    detail::DatasetBuilder builder(count, std::move(y),
                                   {options.weights, options.offsets, options.group_sizes}, ranks,
                                   execution);
    builder.choose_bins(X, options);
    hold(std::move(builder).read(X));
  });
}

template <class Table>
Dataset Dataset::on_these_bins(const Table& X, Numbers y, RowOptions options,
                               const Execution& execution) const {
  const detail::Ranks& ranks = contents_->facts.ranks;
  const std::size_t count = detail::count_rows(X, y);
  Dataset other;
  ranks.together([&] {
    detail::DatasetBuilder builder(count, std::move(y), std::move(options), ranks, execution);
    builder.use_bins(contents_->binning);
    other.hold(std::move(builder).read(X));
  });
  return other;
}

SPINNEY_INLINE Dataset Dataset::subset(std::span<const std::size_t> input_rows,
                                       const Execution& execution) const {
  const detail::RowFacts& facts = contents_->facts;
  Dataset part;
  facts.ranks.together([&] {
    const std::vector<detail::Row> chosen = facts.kept.find(input_rows);
    detail::Workers workers(execution);
    part.hold({contents_->binning, facts.subset(chosen),
               detail::copy_rows(contents_->store, chosen, workers)});
  });
  return part;
}

SPINNEY_INLINE std::size_t Dataset::rows() const { return contents_->facts.kept.size(); }

SPINNEY_INLINE std::size_t Dataset::input_row(std::size_t row) const {
  return contents_->facts.kept.input_row(row);
}

SPINNEY_INLINE const Schema& Dataset::schema() const { return contents_->binning->schema; }
SPINNEY_INLINE std::span<const FeatureBins> Dataset::bins() const {
  return contents_->binning->bins;
}
SPINNEY_INLINE Targets Dataset::targets() const { return contents_->facts.targets(); }

SPINNEY_INLINE Schema Dataset::adopt_columns(const Columns& X, DatasetOptions& options,
                                             const Execution& execution) {
  Schema found = detail::schema_of_columns(X, options, detail::Ranks(execution.cluster.get()));
  detail::describe_features(found, options);
  return found;
}

SPINNEY_INLINE void Dataset::hold(detail::DatasetContents&& contents) {
  contents_ = std::make_shared<const detail::DatasetContents>(std::move(contents));
}

}  // namespace spinney
