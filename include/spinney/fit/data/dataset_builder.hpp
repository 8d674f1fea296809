#pragma once

// The steps from a table to a dataset's contents: the rows' facts, the bins, and the binned rows.

#include <cstddef>
#include <memory>
#include <utility>

#include <functional>
#include "spinney/base/math/digest.hpp"
#include "spinney/core/bins/column_sample.hpp"
#include "spinney/fit/data/batches.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/table_reader.hpp"
#include "spinney/io/native.hpp"

namespace spinney::detail {

class DatasetBuilder {
 public:
  /// `execution` must outlive it.
  [[gnu::cold]] DatasetBuilder(std::size_t rows, Numbers y, RowOptions options,
                               const Shards& shards, const Execution& execution)
      : execution_(execution),
        workers_(execution),
        contents_{{{},
                   {rows, std::move(y), std::move(options.weights), std::move(options.offsets),
                    options.group_sizes, shards},
                   {}},
                  {}} {}

  [[gnu::cold]] void choose_bins(const MatrixView& X, const DatasetOptions& options) {
    const Binning& binning = plan(options, row_data().agree_on(X.columns(), "features"));
    const std::vector<Row> rows = bin_sample(row_data(), binning.limits, workers_);
    const Shards& shards = row_data().shards;
    contents_.bins = shards.are_several() ? shards.peers().sample_bins(X, rows, binning, workers_)
                                          : sample_bins(X, rows, binning, workers_);
    if (shards.sum(rows.size()) == contents_.total_rows()) return;
    std::vector<std::uint8_t> has_missing;
    if (X.rows() > 0) mark_missing(X, binning.absent, has_missing, workers_);
    add_missing_bins(std::move(has_missing));
  }

  [[gnu::cold]] void choose_bins(const Batches& X, const DatasetOptions& options) {
    ColumnSample sample = start_sample(options);
    drain(X, &sample, nullptr);
    choose_from(std::move(sample), options);
  }

  /// These rows may have missing values where those of `other` had none.
  void use_bins_of(const DatasetContents& other) {
    contents_.binning = other.binning;
    contents_.bins = other.bins;
    for (FeatureBins& bins : contents_.bins) bins.has_missing |= bins.size() > 1;
  }

  DatasetContents read(const MatrixView& X) && {
    TableReader reader(contents_, X.sparse() != nullptr, execution_, workers_);
    if (X.rows() > 0) reader.add(X, 0);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

  DatasetContents read(const Batches& X) && {
    TableReader reader(contents_, true, execution_, workers_);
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
    return {bin_sample(row_data(), bin_limits(options), workers_), absent_value(options), workers_};
  }

  [[gnu::cold]] void choose_from(ColumnSample sample, const DatasetOptions& options) {
    const Shards& shards = row_data().shards;
    const std::size_t columns = row_data().agree_on(sample.columns(), "features");
    const Binning& binning = plan(options, columns);
    std::vector<std::uint8_t> has_missing = sample.has_missing();
    const std::size_t rows = sample.rows();
    const bool is_whole = shards.sum(rows) == contents_.total_rows();
    contents_.bins =
        shards.are_several()
            ? shards.peers().choose_bins(std::move(sample), binning, workers_)
            : bins_from_sample(std::move(sample).take_values(columns), rows, binning, workers_);
    if (!is_whole) add_missing_bins(std::move(has_missing));
  }

  [[gnu::cold]] const Binning& plan(const DatasetOptions& options, std::size_t columns) {
    Binning binning = plan_binning(options, columns, execution_.cluster);
    const Shards& shards = row_data().shards;
    if (binning.start && shards.are_several()) {
      shards.require_same(Digest().add(native::write(binning.start->forest())).value,
                          "the model in start_from");
    }
    contents_.binning = std::make_shared<const Binning>(std::move(binning));
    return *contents_.binning;
  }

  [[gnu::cold]] void add_missing_bins(std::vector<std::uint8_t> has_missing) {
    has_missing.resize(contents_.bins.size());
    has_missing = row_data().shards.best_of_each(std::move(has_missing), std::greater<>{});
    for (std::size_t j = 0; j < has_missing.size(); ++j) {
      FeatureBins& bins = contents_.bins[j];
      bins.has_missing |= has_missing[j] != 0 && bins.size() > 1;
    }
  }

  const Execution& execution_;
  Workers workers_;
  DatasetContents contents_;
};

}  // namespace spinney::detail
