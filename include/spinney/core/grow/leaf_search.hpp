#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/feature_search.hpp"
#include "spinney/core/grow/histogram.hpp"
#include "spinney/core/grow/partition.hpp"

namespace spinney::detail {

/// A leaf's histogram, and where its best split is wanted, if it is.
struct SearchTarget {
  Cell* histogram = nullptr;
  Candidate* best = nullptr;
  SplitRules rules = {};
};

/// The first target is a leaf whose histogram is built from its rows. If the second has a
/// histogram, that is the parent's beforehand and the sibling's afterwards.
struct SearchJob {
  const Partition* partition;
  std::size_t leaf;
  Gradients gradients;
  std::array<SearchTarget, 2> targets;
  /// If it is set, it gets the sum of the leaf's rows.
  Cell* total = nullptr;
};

/// Builds a leaf's histogram and finds its best split, and its sibling's, on all workers.
///
/// With many panels, a worker builds and searches a whole panel while it is in cache. With few,
/// a small leaf's panels are cut into strips of columns, so that no cell passes between cores. A
/// large leaf's rows are shared out instead, into partial histograms that are summed slice by
/// slice.
class LeafSearch {
 public:
  [[gnu::cold]] LeafSearch(const BinStore& store, const TreeOptions& options,
                           std::size_t max_partials, Workers& workers)
      : layout_(&store.layout()),
        workers_(&workers),
        max_parts_(std::min(max_partials + 1, most_parts(store.layout(), workers.count()))),
        queues_(max_parts_ > 1 ? layout_->panels.size() : 0),
        panels_(cut_into_strips(*layout_, 1)),
        strips_(cut_into_strips(*layout_, ceil_div(workers.count(), panels_.size()))) {
    tools_.reserve(workers.count());
    for (std::size_t w = 0; w < workers.count(); ++w) {
      tools_.push_back({PanelBuilder(store, workers.isa()), FeatureSearch(options, workers.isa())});
    }
  }

  /// Into how many parts the rows are cut, at most, for a few tasks a worker.
  static std::size_t most_parts(const Layout& layout, std::size_t workers) {
    return std::min(workers, ceil_div(4 * workers, layout.panels.size()));
  }

  void run(const SearchJob& job) {
    ++searches_;
    const Partition& partition = *job.partition;
    const std::size_t rows = partition.rows_in(job.leaf);
    const auto updates =
        static_cast<std::size_t>(static_cast<double>(rows) * (layout_->updates + 2));
    // A part must repay summing its histogram, across cores, and waking its worker.
    const std::size_t parts =
        std::clamp<std::size_t>(updates / (layout_->cells + 8192), 1,
                                std::clamp<std::size_t>(partition.blocks(), 1, max_parts_));
    const std::size_t slices = workers_->count_for(layout_->cells * (parts + 2), 1024);
    const std::size_t panels = layout_->panels.size();
    std::size_t searchers = slices;
    const bool is_small = parts == 1 || 2 * rows < layout_->cells;
    if (is_small && strips_.size() >= std::min<std::size_t>(slices, 8)) {
      searchers = workers_->count_for(updates + 4 * layout_->cells, 4096);
      const std::vector<Strip>& strips = searchers > 1 ? strips_ : panels_;
      workers_->run(
          strips.size(),
          [&](std::size_t strip, std::size_t worker) {
            build(job, strips[strip], 0, 1, tools_[worker]);
            search(job, strips[strip].slots, 1, tools_[worker]);
          },
          searchers);
    } else {
      while (partials_.size() + 1 < parts) partials_.emplace_back(layout_->cells);
      for (TaskQueue& queue : queues_) queue.deal(partition.blocks(), parts);
      workers_->run(parts * panels, [&](std::size_t task, std::size_t worker) {
        build(job, panels_[task % panels], task / panels, parts, tools_[worker]);
      });
      workers_->run(slices, [&](std::size_t slice, std::size_t worker) {
        search(job, slots_of_share(*layout_, slice, slices), parts, tools_[worker]);
      });
    }
    collect(job, searchers);
    if (job.total == nullptr) return;
    const auto wanted = job.gradients.wanted;
    const Slot& slot = layout_->slots[to_size(std::ranges::find(wanted, 1) - wanted.begin())];
    const Cell* bins = job.targets[0].histogram + slot.first_cell;
    *job.total = std::accumulate(bins, bins + slot.bins, Cell{});
  }

  // The two halves of `run`, between which a cluster adds up its histograms.

  void build_only(SearchJob job) {
    job.targets = {SearchTarget{job.targets[0].histogram}};
    run(job);
  }

  void search_only(const SearchJob& job, Range slots) {
    if (slots.size() == 0) return;
    ++searches_;
    const std::size_t cells = cells_of(*layout_, slots).size();
    const std::size_t slices =
        std::min(slots.size(), std::max(cells / 8192, workers_->count_for(cells, 512)));
    workers_->run(slices, [&](std::size_t slice, std::size_t worker) {
      const Range share = nth_share(slice, slices, slots.size());
      search(job, {slots.begin + share.begin, slots.begin + share.end}, 1, tools_[worker]);
    });
    collect(job, workers_->count());
  }

 private:
  struct Tools {
    PanelBuilder builder;
    FeatureSearch search;
    /// The best that this worker has seen of each target, in search number `search_number`.
    std::array<Candidate, 2> best = {};
    std::size_t search_number = 0;
  };

  /// Neighbouring columns of a panel, or a whole panel of lists.
  struct Strip {
    std::size_t panel;
    Range columns;
    Range slots;
  };

  static std::vector<Strip> cut_into_strips(const Layout& layout, std::size_t most_in_a_panel) {
    std::vector<Strip> strips;
    for (std::size_t p = 0; p < layout.panels.size(); ++p) {
      const Panel& panel = layout.panels[p];
      const std::size_t count = std::min(most_in_a_panel, panel.columns.size() / 2);
      if (count <= 1) strips.push_back({p, panel.columns, panel.slots});
      for (std::size_t i = 0; i < count && count > 1; ++i) {
        const Range share = nth_share(i, count, panel.columns.size());
        const Range columns{panel.columns.begin + share.begin, panel.columns.begin + share.end};
        strips.push_back({p,
                          columns,
                          {layout.columns[columns.begin].slots.begin,
                           layout.columns[columns.end - 1].slots.end}});
      }
    }
    return strips;
  }

  void build(const SearchJob& job, const Strip& strip, std::size_t part, std::size_t parts,
             Tools& tools) {
    Cell* histogram = part == 0 ? job.targets[0].histogram : partials_[part - 1].data();
    tools.builder.begin(strip.panel, strip.columns, job.gradients, histogram);
    const auto add = [&](std::size_t block) {
      tools.builder.add(job.partition->rows(job.leaf, block));
    };
    if (parts > 1) {
      queues_[strip.panel].drain(part, add);
    } else {
      for (std::size_t block = 0; block < job.partition->blocks(); ++block) add(block);
    }
    tools.builder.finish();
  }

  void search(const SearchJob& job, Range slot_range, std::size_t parts, Tools& tools) {
    if (slot_range.size() == 0) return;
    const Range cell_range = cells_of(*layout_, slot_range);
    const std::size_t first = cell_range.begin;
    const std::size_t cells = cell_range.size();
    const Isa isa = workers_->isa();
    Cell* own = job.targets[0].histogram + first;
    for (std::size_t part = 1; part < parts; ++part) {
      SPINNEY_KERNEL(isa, combine_cells<false>)(partials_[part - 1].data() + first, cells, own);
    }
    if (std::exchange(tools.search_number, searches_) != searches_) {
      for (Candidate& best : tools.best) best.split.gain = 0;
    }
    const auto improve = [&](std::size_t t, const Cell* needed_next) {
      const SearchTarget& target = job.targets[t];
      if (target.best == nullptr) return;
      for_each_run_of(target.rules.allowed, slot_range, [&](Range run) {
        const auto slots = std::span(layout_->slots).subspan(run.begin, run.size());
        tools.search.improve(tools.best[t], slots, target.histogram, job.gradients.scale,
                             needed_next + (slots[0].first_cell - first), target.rules);
      });
    };
    const Cell* next_panel = own + cells;
    if (job.targets[1].histogram == nullptr) return improve(0, next_panel);
    Cell* parent = job.targets[1].histogram + first;
    improve(0, parent);
    for_each_run_of(job.gradients.wanted, slot_range, [&](Range run) {
      const Range wanted = cells_of(*layout_, run);
      const std::size_t at = wanted.begin - first;
      SPINNEY_KERNEL(isa, combine_cells<true>)(own + at, wanted.size(), parent + at);
    });
    improve(1, next_panel);
  }

  void collect(const SearchJob& job, std::size_t searchers) const {
    for (std::size_t t = 0; t < 2; ++t) {
      for (std::size_t w = 0; w < searchers && job.targets[t].best != nullptr; ++w) {
        if (tools_[w].search_number != searches_) continue;
        job.targets[t].best->consider(tools_[w].best[t].split, tools_[w].best[t].feature);
      }
    }
  }

  const Layout* layout_;
  Workers* workers_;
  std::size_t max_parts_;
  std::vector<TaskQueue> queues_;  // of blocks, one for each panel
  std::vector<Strip> panels_;
  std::vector<Strip> strips_;
  std::vector<Buffer<Cell>> partials_;
  std::vector<Tools> tools_;
  std::size_t searches_ = 0;
};

}  // namespace spinney::detail
