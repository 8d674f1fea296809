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
inline std::size_t count_batched(std::size_t outputs, std::size_t cells, std::size_t ranks,
                                 std::size_t most) {
  const std::size_t fitting = (std::size_t{1} << 19) * ranks / (cells * sizeof(Cell));
  const std::size_t limit = std::clamp<std::size_t>(std::min(fitting, most), 1, 64);
  return ceil_div(outputs, ceil_div(outputs, limit));
}

/// Grows a round's trees in step with the other ranks. Its builders take turns on all the workers.
class InStep final : public RoundBuilder {
 public:
  InStep(const Dataset& data, std::size_t outputs, const TrainOptions& options,
         const Execution& execution, Transport& transport, Workers& workers)
      : search_(contents_of(data).store.layout(), transport) {
    const Shards shards(&transport);
    const Layout& layout = contents_of(data).store.layout();
    const std::size_t cap = std::ranges::min(shards.join(std::vector{execution.histogram_bytes}));
    const HistogramBudget budget(layout, options.tree, cap);
    const std::size_t count =
        count_batched(outputs, layout.cells, shards.count(), budget.most_builders / 2);
    while (builders_.size() < count) {
      builders_.push_back(std::make_unique<TreeBuilder>(data, options, budget.histograms / count,
                                                        workers, workers.count()));
    }
  }

  std::vector<Tree> grow(std::span<const TreeTask> tasks) override {
    std::vector<Tree> trees(tasks.size());
    for (std::size_t first = 0; first < tasks.size(); first += builders_.size()) {
      std::vector<Grower*> growers(std::min(builders_.size(), tasks.size() - first));
      for (std::size_t i = 0; i < growers.size(); ++i) {
        growers[i] = &builders_[i]->start(tasks[first + i]);
      }
      search_.grow(growers);
      for (std::size_t i = 0; i < growers.size(); ++i) {
        trees[first + i] = builders_[i]->finish(tasks[first + i]);
      }
    }
    return trees;
  }

 private:
  SharedSearch search_;
  std::vector<std::unique_ptr<TreeBuilder>> builders_;
};

}  // namespace spinney::detail
