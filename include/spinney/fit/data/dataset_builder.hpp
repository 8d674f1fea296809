#pragma once

// The steps from a table to a dataset's contents: the rows' facts, the bins, and the binned rows.

#include <cstddef>
#include <memory>
#include <utility>

#include "spinney/core/bins/column_sample.hpp"
#include "spinney/fit/data/batches.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/table_reader.hpp"

namespace spinney::detail {

class DatasetBuilder {
 public:
  /// `execution` must outlive it.
  [[gnu::cold]] DatasetBuilder(std::size_t rows, Numbers y, RowOptions options,
                               const Shards& shards, const Execution& execution)
      : execution_(execution),
        workers_(execution),
        contents_{{}, {rows, std::move(y), std::move(options), shards}, {}} {}

  [[gnu::cold]] void choose_bins(const MatrixView& X, const DatasetOptions& options) {
    if (row_data().shards.are_several()) {
      ColumnSample sample = start_sample(options);
      if (X.rows() > 0) sample.add(X, 0);
      return choose_from(std::move(sample), options);
    }
    Binning binning = plan_binning(options, X.columns(), execution_.cluster);
    binning.bins = sample_bins(X, bin_sample(row_data(), binning.limits, workers_), binning.schema,
                               binning.limits, binning.absent, workers_);
    use_bins(std::make_shared<const Binning>(std::move(binning)));
  }

  [[gnu::cold]] void choose_bins(const Batches& X, const DatasetOptions& options) {
    ColumnSample sample = start_sample(options);
    drain(X, &sample, nullptr);
    choose_from(std::move(sample), options);
  }

  void use_bins(std::shared_ptr<const Binning> binning) { contents_.binning = std::move(binning); }

  DatasetContents read(const MatrixView& X) && {
    TableReader reader(*contents_.binning, contents_.row_data, X.sparse() != nullptr, execution_,
                       workers_);
    if (X.rows() > 0) reader.add(X, 0);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

  DatasetContents read(const Batches& X) && {
    TableReader reader(*contents_.binning, contents_.row_data, true, execution_, workers_);
    drain(X, nullptr, &reader);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

 private:
  [[nodiscard]] const RowData& row_data() const { return contents_.row_data; }

  /// Takes all the rows from the batches, for the sample or else for the reader.
  void drain(const Batches& batches, ColumnSample* sample, TableReader* reader) const {
    BatchSink sink(row_data().kept.input_size(), sample, reader);
    batches(sink);
    if (sink.next_row_ == sink.rows_) return;
    fail(ErrorCode::invalid_data, "the batches have ", sink.next_row_, " rows, but there are ",
         sink.rows_, " labels; each call must give all the rows");
  }

  ColumnSample start_sample(const DatasetOptions& options) {
    return {bin_sample(row_data(), bin_limits(options), workers_), absent_value(options)};
  }

  [[gnu::cold]] void choose_from(ColumnSample sample, const DatasetOptions& options) {
    const Shards& shards = row_data().shards;
    const std::size_t columns = row_data().agree_on(sample.columns(), "features");
    Binning binning = plan_binning(options, columns, execution_.cluster);
    if (shards.are_several()) {
      binning.bins = shards.peers().choose_bins(std::move(sample), binning, workers_);
    } else {
      const std::size_t rows = sample.rows();
      binning.bins =
          bins_from_sample(std::move(sample).take_values(columns), rows, binning, workers_);
    }
    use_bins(std::make_shared<const Binning>(std::move(binning)));
  }

  const Execution& execution_;
  Workers workers_;
  DatasetContents contents_;
};

}  // namespace spinney::detail
