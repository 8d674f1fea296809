#pragma once

// How the workers share a search job. It follows from sizes alone, and never changes a result.
//
// A job takes at most two passes, and each leaf goes through them in one of three ways:
//
//                 first pass                             second pass
//   whole         one worker does all of it
//   by rows       each divides and adds up some blocks   each merges and searches some features
//   by columns    each divides some blocks               each adds up and searches some columns
//
// Rows suit a large leaf, since they stay in their own core's cache. Columns suit a leaf whose
// histogram costs more than its rows, since no cell then passes between cores.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/core/grow/search_job.hpp"

namespace spinney::detail {

/// Neighbouring columns of a panel, or a whole panel of lists.
struct Strip {
  std::size_t panel;
  Range columns;
  Range slots;
};

[[gnu::cold]] inline std::vector<Strip> cut_into_strips(const Layout& layout,
                                                        std::size_t most_in_a_panel) {
  std::vector<Strip> strips;
  for (std::size_t p = 0; p < layout.panels.size(); ++p) {
    const Panel& panel = layout.panels[p];
    const std::size_t count = std::min(most_in_a_panel, panel.columns.size() / 2);
    if (count <= 1) strips.push_back({p, panel.columns, panel.slots});
    for (std::size_t i = 0; i < count && count > 1; ++i) {
      const Range share = nth_share(i, count, panel.columns.size());
      const Range columns{panel.columns.begin + share.begin, panel.columns.begin + share.end};
      const Range slots{layout.columns[columns.begin].slots.begin,
                        layout.columns[columns.end - 1].slots.end};
      strips.push_back({p, columns, slots});
    }
  }
  return strips;
}

/// One worker's share of one leaf's task, in one pass.
struct JobPiece {
  enum class Step : std::uint8_t {
    whole,
    divide,
    divide_and_add,
    merge_and_search,
    add_and_search
  };

  Step step;
  std::size_t task;
  /// It is number `index` of the task's `count` pieces in this pass.
  std::size_t index = 0;
  std::size_t count = 1;
  /// For a leaf that goes by rows: its partial histograms, beyond its own.
  Range partials = {};
};

/// The pieces of a pass, worker after worker.
struct Pass {
  std::vector<JobPiece> pieces;
  std::vector<std::size_t> ends;
};

class JobSchedule {
 public:
  /// The rows are spread over `ranks`. At most `max_partials` partial histograms may be used.
  [[gnu::cold]] JobSchedule(const Layout& layout, std::size_t workers, std::size_t ranks,
                            std::size_t max_partials)
      : layout_(&layout),
        ranks_(ranks),
        max_partials_(max_partials),
        strips_(cut_into_strips(layout, ceil_div(workers, layout.panels.size()))) {}

  [[nodiscard]] const std::vector<Strip>& strips() const { return strips_; }
  [[nodiscard]] const std::array<Pass, 2>& passes() const { return passes_; }
  [[nodiscard]] std::size_t partials() const { return partials_; }

  void plan(const SearchJob& job, std::size_t most_workers) {
    std::size_t total = 0;
    for (const LeafTask& task : job.tasks) total += cost_of(task).total();
    const std::size_t workers = std::clamp<std::size_t>(total / TaskCost::meeting, 1, most_workers);
    for (Deal& deal : deals_) deal.clear(workers);
    partials_ = 0;
    wholes_.clear();
    for (std::size_t t = 0; t < job.tasks.size(); ++t) {
      const TaskCost cost = cost_of(job.tasks[t]);
      if (!share_out(t, cost, total, std::min(workers, job.partition->blocks())))
        wholes_.emplace_back(cost.total(), t);
    }
    // The longest go first, each to the worker with the least to do.
    std::sort(wholes_.begin(), wholes_.end());
    for (std::size_t i = wholes_.size(); i-- > 0;)
      deals_[0].give({JobPiece::Step::whole, wholes_[i].second}, wholes_[i].first, {0, workers});
    for (std::size_t pass = 0; pass < 2; ++pass) deals_[pass].write(passes_[pass]);
  }

 private:
  /// A pass, as it is being dealt.
  class Deal {
   public:
    void clear(std::size_t workers) {
      loads_.assign(workers, 0);
      given_.clear();
      owners_.clear();
    }

    [[nodiscard]] std::size_t workers() const { return loads_.size(); }

    /// The piece goes to the one of `candidates` with the least to do.
    void give(const JobPiece& piece, std::size_t work, Range candidates) {
      std::size_t owner = candidates.begin;
      for (std::size_t w = owner + 1; w < candidates.end; ++w)
        owner = loads_[w] < loads_[owner] ? w : owner;
      loads_[owner] += work;
      given_.push_back(piece);
      owners_.push_back(owner);
    }

    /// Piece i of n goes to the i-th share of the workers, which has met the same rows or
    /// columns.
    void spread(JobPiece piece, std::size_t work) {
      for (; piece.index < piece.count; ++piece.index) {
        const Range share = nth_share(piece.index, piece.count, workers());
        give(piece, work / piece.count, {share.begin, std::max(share.end, share.begin + 1)});
      }
    }

    void write(Pass& pass) const {
      pass.ends.assign(workers(), 0);
      for (const std::size_t owner : owners_) ++pass.ends[owner];
      std::size_t total = 0;
      for (std::size_t& end : pass.ends) total += std::exchange(end, total);
      pass.pieces.resize(total);
      for (std::size_t i = 0; i < total; ++i) pass.pieces[pass.ends[owners_[i]]++] = given_[i];
    }

   private:
    std::vector<std::size_t> loads_;
    std::vector<JobPiece> given_;
    std::vector<std::size_t> owners_;
  };

  [[nodiscard]] TaskCost cost_of(const LeafTask& task) const {
    return {*layout_, ceil_div(task.divided_rows, ranks_), ceil_div(task.built_rows, ranks_)};
  }

  /// Returns false for a task that one worker should do whole. `total` is the job's cost, and at
  /// most `most_parts` workers can share the rows.
  bool share_out(std::size_t task, const TaskCost& cost, std::size_t total,
                 std::size_t most_parts) {
    using enum JobPiece::Step;
    const std::size_t workers = deals_[0].workers();
    if (workers == 1) return false;
    const auto at_most = [](std::size_t most, std::size_t wanted) {
      return std::max<std::size_t>(1, std::min(wanted, most));
    };
    // So many pieces keep the job even. A partial histogram must also repay being merged.
    const std::size_t needed =
        at_most(workers, (3 * cost.total() * workers + 2 * total) / (3 * total));
    const std::size_t row_work = cost.dividing + cost.adding;
    const std::size_t merging =
        cost.searching == 0 ? TaskCost::meeting : 2 * layout_->cells + TaskCost::meeting;
    const std::size_t parts =
        at_most(std::min(most_parts, max_partials_ - partials_ + 1),
                std::max(std::min(needed, row_work / merging), row_work / (32 * merging)));
    if (needed == 1 && parts == 1) return false;
    const std::size_t dividers = at_most(most_parts, cost.dividing / TaskCost::meeting);
    if (cost.searching == 0) {
      deals_[0].spread({divide, task, 0, dividers}, cost.dividing);
      return true;
    }
    const bool is_wide = layout_->panels.size() >= 2 * workers;
    if (is_wide || (parts < needed && parts < strips_.size())) {
      if (cost.dividing > 0) deals_[0].spread({divide, task, 0, dividers}, cost.dividing);
      const std::size_t count = is_wide ? strips_.size() : std::min(needed, strips_.size());
      deals_[1].spread({add_and_search, task, 0, count}, cost.adding + cost.searching);
      return true;
    }
    const Range partials{partials_, partials_ + parts - 1};
    partials_ = partials.end;
    const std::size_t merged = cost.searching + 2 * parts * layout_->cells;
    const std::size_t slices =
        at_most(std::min(workers, layout_->slots.size()), merged / TaskCost::meeting);
    deals_[0].spread({divide_and_add, task, 0, parts, partials}, row_work);
    deals_[1].spread({merge_and_search, task, 0, slices, partials}, merged);
    return true;
  }

  const Layout* layout_;
  std::size_t ranks_;
  std::size_t max_partials_;
  std::vector<Strip> strips_;
  std::size_t partials_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> wholes_;  // of a cost and a task
  std::array<Deal, 2> deals_;
  std::array<Pass, 2> passes_;
};

}  // namespace spinney::detail
