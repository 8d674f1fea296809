#pragma once

#include <vector>

#include "spinney/fit/data/dataset.hpp"
#include "spinney/fit/data/dataset_builder.hpp"
#include "spinney/table/total_row.hpp"

namespace spinney {
namespace detail {

inline std::size_t count_rows(const MatrixView& X, const Numbers& /*y*/) { return X.rows(); }

inline std::size_t count_rows(const Batches& /*X*/, const Numbers& y) { return count_rows(y); }

}  // namespace detail

SPINNEY_INLINE void BatchSink::take(const MatrixView& X) {
  if (X.rows() > rows_ - next_row_) {
    detail::fail(ErrorCode::invalid_data, "the batches have more rows than the ", rows_, " labels");
  }
  reader_ != nullptr ? reader_->add(X, next_row_) : sample_->add(X, next_row_);
  next_row_ += X.rows();
}

template <class Source>
void Dataset::bin(const Source& X, Numbers y, const DatasetOptions& options,
                  const Execution& execution) {
  const Shards shards(execution.cluster.get());
  const std::size_t count = detail::count_rows(X, y);
  shards.together([&] {
    detail::DatasetBuilder builder(count, std::move(y),
                                   {options.weights, options.offsets, options.group_sizes}, shards,
                                   execution);
    builder.choose_bins(X, options);
    hold(std::move(builder).read(X));
    for (std::size_t k = 0; k < targets().columns; ++k) {
      if (const auto row = detail::total_row(targets().column(k).labels, shards))
        detail::fail(ErrorCode::invalid_data, "row ", input_row(*row), ": ",
                     detail::total_row_problem);
    }
  });
}

template <class Source>
Dataset Dataset::on_these_bins(const Source& X, Numbers y, RowOptions options,
                               const Execution& execution) const {
  const Shards& shards = contents_->row_data.shards;
  const std::size_t count = detail::count_rows(X, y);
  Dataset other;
  shards.together([&] {
    detail::DatasetBuilder builder(count, std::move(y), std::move(options), shards, execution);
    builder.use_bins_of(*contents_);
    other.hold(std::move(builder).read(X));
  });
  return other;
}

SPINNEY_INLINE Dataset Dataset::subset(std::span<const std::size_t> input_rows,
                                       const Execution& execution) const {
  const detail::RowData& row_data = contents_->row_data;
  if (const auto& derived = contents_->binning->derived; derived && derived->are_fitted_to_labels) {
    detail::fail(ErrorCode::invalid_option,
                 "rows cannot be held out of a dataset whose derived columns were fitted to all "
                 "its labels; use with_rows for a validation set, or auto_train");
  }
  Dataset part;
  row_data.shards.together([&] {
    const std::vector<detail::Row> chosen = row_data.kept.find(input_rows);
    detail::Workers workers(execution);
    part.hold({{contents_->bins, row_data.subset(chosen),
                detail::copy_rows(contents_->store, chosen, workers)},
               contents_->binning});
  });
  return part;
}

SPINNEY_INLINE std::size_t Dataset::rows() const { return contents_->row_data.kept.size(); }

SPINNEY_INLINE std::size_t Dataset::input_row(std::size_t row) const {
  return contents_->row_data.kept.input_row(row);
}

SPINNEY_INLINE const Schema& Dataset::schema() const { return contents_->binning->inputs(); }
SPINNEY_INLINE std::span<const FeatureBins> Dataset::bins() const { return contents_->bins; }
SPINNEY_INLINE Targets Dataset::targets() const { return contents_->row_data.targets(); }

SPINNEY_INLINE Schema detail::adopt_columns(const Columns& X, DatasetOptions& options,
                                            const Execution& execution) {
  Schema found = detail::schema_of_columns(X, options, execution);
  describe_features(found, options);
  return found;
}

SPINNEY_INLINE Dataset detail::dataset_of(const MatrixView& X, Numbers y,
                                          const DatasetOptions& options, const Execution& execution,
                                          const DerivedInputs* derived) {
  DatasetBuilder builder(X.rows(), std::move(y),
                         {options.weights, options.offsets, options.group_sizes}, {}, execution);
  builder.choose_bins(X, options);
  DatasetContents contents = std::move(builder).read(X);
  if (derived != nullptr) {
    const auto binning = std::make_shared<Binning>(*contents.binning);
    binning->derived = *derived;
    auto named = std::ranges::copy(derived->inputs.features, binning->schema.features.begin()).out;
    for (const DerivedColumn& column : derived->columns) (named++)->name = column.name;
    contents.binning = binning;
  }
  Dataset data;
  data.hold(std::move(contents));
  return data;
}

SPINNEY_INLINE void Dataset::hold(detail::DatasetContents&& contents) {
  contents_ = std::make_shared<const detail::DatasetContents>(std::move(contents));
}

#ifdef SPINNEY_OUT_OF_LINE
template void Dataset::bin(const MatrixView&, Numbers, const DatasetOptions&, const Execution&);
template void Dataset::bin(const Batches&, Numbers, const DatasetOptions&, const Execution&);
template Dataset Dataset::on_these_bins(const MatrixView&, Numbers, RowOptions,
                                        const Execution&) const;
template Dataset Dataset::on_these_bins(const Batches&, Numbers, RowOptions,
                                        const Execution&) const;
#endif

}  // namespace spinney
