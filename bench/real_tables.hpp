#pragma once

// Workloads from files of real data. A `stem` stands for STEM_train.* and STEM_test.*.

#include <cstdint>
#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

/// From .csv.gz files. The `ignored` columns are no features.
Workload load_table(const std::string& stem, const std::string& label, bool has_classes,
                    const std::vector<std::string>& ignored = {});

/// From the one file STEM.csv.gz, whose label is y and whose first 70% of the rows train.
Workload load_small_set(const std::string& stem, bool has_classes);

/// One line of suite/index.csv or large/index.csv, in the folder SPINNEY_DATA.
struct SmallSet {
  std::string name;
  /// l2, binary or softmax.
  std::string loss;
  std::string stem;

  [[nodiscard]] Workload load() const { return load_small_set(stem, loss != "l2"); }
};

std::vector<SmallSet> small_sets(const std::string& collection = "suite");

std::vector<std::string> large_table_names();

/// From .tsv.gz files with no header and a label of 0 or 1 first.
Workload load_headerless(const std::string& stem);

/// From .svm.gz and .query files.
Workload load_ranking(const std::string& stem);

/// All the rows divided afresh, with a fifth of them, or of their groups, for the test.
Workload divided_again(const Workload& workload, std::uint64_t seed);

}  // namespace bench
