#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "spinney/cluster/shared_search.hpp"
#include "spinney/core/round/round_builder.hpp"

namespace spinney::detail {

/// The trees that share each exchange. That pays while their histograms are small
/// enough for a message's delay to count, and to stay in cache until they are searched.
inline std::size_t count_batched(std::size_t trees, std::size_t cells, std::size_t ranks,
                                 std::size_t most) {
  const std::size_t fitting = (std::size_t{1} << 19) * ranks / (cells * sizeof(Cell));
  const std::size_t limit = std::clamp<std::size_t>(std::min(fitting, most), 1, 64);
  return ceil_div(trees, ceil_div(trees, limit));
}

/// Grows a round's trees in step with the other ranks. Its builders take turns on all the workers.
class InStep final : public RoundBuilder {
 public:
  InStep(const RoundTables& tables, const Execution& execution, Transport& transport,
         Workers& workers)
      : search_(tables.data.layout(), transport) {
    const Shards shards(&transport);
    const Layout& layout = tables.data.layout();
    const std::size_t cap = std::ranges::min(shards.join(std::vector{execution.histogram_bytes}));
    const HistogramBudget budget(layout, tables.settings.tree, cap);
    const std::size_t count = count_batched(tables.settings.tree_outputs.size(), layout.cells,
                                            shards.count(), budget.most_builders / 2);
    while (builders_.size() < count) {
      builders_.push_back(std::make_unique<TreeBuilder>(tables, budget.histograms / count, workers,
                                                        workers.count()));
    }
  }

  std::vector<GrownTree> grow(std::span<const TreePlan> plans) override {
    std::vector<GrownTree> grown(plans.size());
    for (std::size_t first = 0; first < plans.size(); first += builders_.size()) {
      std::vector<Grower*> growers(std::min(builders_.size(), plans.size() - first));
      for (std::size_t i = 0; i < growers.size(); ++i) {
        growers[i] = &builders_[i]->start(plans[first + i]);
      }
      search_.grow(growers);
      for (std::size_t i = 0; i < growers.size(); ++i) {
        grown[first + i] = builders_[i]->finish(plans[first + i]);
      }
    }
    return grown;
  }

 private:
  SharedSearch search_;
  std::vector<std::unique_ptr<TreeBuilder>> builders_;
};

}  // namespace spinney::detail
