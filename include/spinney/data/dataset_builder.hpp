#pragma once

// The steps from a table to a dataset's contents: the rows' facts, the bins, and the binned rows.

#include <cstddef>
#include <memory>
#include <utility>

#include "spinney/data/batches.hpp"
#include "spinney/data/column_sample.hpp"
#include "spinney/data/contents.hpp"
#include "spinney/data/table_reader.hpp"

namespace spinney::detail {

class DatasetBuilder {
 public:
  /// `execution` must outlive it.
  DatasetBuilder(std::size_t rows, Numbers y, RowOptions options, const Ranks& ranks,
                 const Execution& execution)
      : execution_(execution),
        workers_(execution),
        contents_{{}, {rows, std::move(y), std::move(options), ranks}, {}} {}

  template <class Table>
  void choose_bins(const Table& X, const DatasetOptions& options) {
    if (facts().ranks.are_several()) {
      ColumnSample sample = start_sample(options);
      if (X.rows > 0) sample.add(X, 0);
      return choose_from(std::move(sample), options);
    }
    Binning binning = plan_binning(options, X.columns, execution_.cluster);
    binning.bins = sample_bins(X, bin_sample(facts(), binning.limits, workers_), binning.schema,
                               binning.limits, binning.absent, workers_);
    use_bins(std::make_shared<const Binning>(std::move(binning)));
  }

  void choose_bins(const Batches& X, const DatasetOptions& options) {
    ColumnSample sample = start_sample(options);
    drain(X, &sample, nullptr);
    choose_from(std::move(sample), options);
  }

  void use_bins(std::shared_ptr<const Binning> binning) { contents_.binning = std::move(binning); }

  template <class Table>
  DatasetContents read(const Table& X) && {
    TableReader reader(*contents_.binning, contents_.facts, Table::is_sparse, execution_, workers_);
    if (X.rows > 0) reader.add(X, 0);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

  DatasetContents read(const Batches& X) && {
    TableReader reader(*contents_.binning, contents_.facts, true, execution_, workers_);
    drain(X, nullptr, &reader);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

 private:
  [[nodiscard]] const RowFacts& facts() const { return contents_.facts; }

  /// Takes all the rows from the batches, for the sample or else for the reader.
  void drain(const Batches& batches, ColumnSample* sample, TableReader* reader) const {
    BatchSink sink(facts().kept.input_size(), sample, reader);
    batches(sink);
    if (sink.next_row_ == sink.rows_) return;
    fail(ErrorCode::invalid_data, "the batches have ", sink.next_row_, " rows, but there are ",
         sink.rows_, " labels; each call must give all the rows");
  }

  ColumnSample start_sample(const DatasetOptions& options) {
    return {bin_sample(facts(), bin_limits(options), workers_), absent_value(options)};
  }

  void choose_from(ColumnSample sample, const DatasetOptions& options) {
    const Ranks& ranks = facts().ranks;
    const std::size_t columns = facts().agree_on(sample.columns(), "features");
    Binning binning = plan_binning(options, columns, execution_.cluster);
    if (ranks.are_several()) {
      ranks.require_same(digest_of(binning), "the dataset's options, names or categories");
    }
    binning.bins = std::move(sample).choose(binning.schema, binning.limits, ranks, workers_);
    use_bins(std::make_shared<const Binning>(std::move(binning)));
  }

  const Execution& execution_;
  Workers workers_;
  DatasetContents contents_;
};

}  // namespace spinney::detail
