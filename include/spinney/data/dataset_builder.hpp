#pragma once

// The steps from a table to a dataset's contents: the rows' facts, the bins, and the binned rows.

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "spinney/data/batches.hpp"

namespace spinney::detail {

struct DatasetContents {
  std::shared_ptr<const Binning> binning;
  RowFacts facts;
  BinStore store;
};

class DatasetBuilder {
 public:
  /// `execution` must outlive it.
  DatasetBuilder(std::size_t rows, Numbers y, RowOptions options, const Ranks& ranks,
                 const Execution& execution)
      : execution_(execution),
        workers_(execution),
        contents_{{}, {rows, std::move(y), std::move(options), ranks}, {}} {}

  template <class Derived>
  void choose_bins(const Eigen::EigenBase<Derived>& X, const DatasetOptions& options) {
    const auto columns = static_cast<std::size_t>(X.cols());
    if (facts().ranks.are_several()) {
      ColumnSample sample = start_sample(options);
      if (X.rows() > 0) with_table(X, [&](const auto& table) { sample.add(table, 0); });
      return choose_from(std::move(sample), options);
    }
    Binning binning = plan_binning(options, columns, execution_.cluster);
    binning.bins = with_table(X, [&](const auto& table) {
      return sample_bins(table, bin_sample(facts(), binning.limits, workers_), binning.schema,
                         binning.limits, binning.absent, workers_);
    });
    use_bins(std::make_shared<const Binning>(std::move(binning)));
  }

  void choose_bins(const Batches& X, const DatasetOptions& options) {
    ColumnSample sample = start_sample(options);
    BatchSink::drain(X, facts().kept.input_size(), &sample, nullptr);
    choose_from(std::move(sample), options);
  }

  void use_bins(std::shared_ptr<const Binning> binning) { contents_.binning = std::move(binning); }

  template <class Derived>
  DatasetContents read(const Eigen::EigenBase<Derived>& X) && {
    constexpr bool sparse = !std::is_base_of_v<Eigen::DenseBase<Derived>, Derived>;
    TableReader reader(*contents_.binning, contents_.facts, sparse, execution_, workers_);
    if (X.rows() > 0) reader.add(X, 0);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

  DatasetContents read(const Batches& X) && {
    TableReader reader(*contents_.binning, contents_.facts, true, execution_, workers_);
    BatchSink::drain(X, facts().kept.input_size(), nullptr, &reader);
    contents_.store = std::move(reader).finish();
    return std::move(contents_);
  }

 private:
  [[nodiscard]] const RowFacts& facts() const { return contents_.facts; }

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
