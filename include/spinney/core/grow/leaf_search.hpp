#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/grow/job_schedule.hpp"

namespace spinney::detail {

/// Runs search jobs on the workers: it divides rows, builds histograms and finds the best splits.
class LeafSearch {
 public:
  [[gnu::cold]] LeafSearch(const BinnedRows& data, std::size_t max_partials, Workers& workers)
      : data_(&data),
        layout_(&data.layout()),
        workers_(&workers),
        schedule_(*layout_, workers.count(), data.shards().count(), max_partials),
        panels_(cut_into_strips(*layout_, 1)),
        tools_(workers.count()) {
    for (Tools& tools : tools_) tools.search.use(workers.isa());
  }

  /// Call this before each tree, since the last may have been given up in the middle of a job.
  void forget_findings() {
    for (Tools& tools : tools_) tools.found = 0;
  }

  void run(const SearchJob& job) {
    schedule_.plan(job, workers_->active());
    while (partials_.size() < schedule_.partials()) partials_.emplace_back(layout_->cells);
    if (blocks_.size() < job.tasks.size()) blocks_.resize(job.tasks.size());
    for (const JobPiece& piece : schedule_.passes()[0].pieces) {
      if (piece.step != JobPiece::Step::whole && piece.index == 0)
        blocks_[piece.task].deal(job.partition->blocks(), piece.count);
    }
    for (const Pass& pass : schedule_.passes()) {
      workers_->run_dealt(pass.ends, [&](std::size_t i, std::size_t worker) {
        run_piece(job, pass.pieces[i], worker);
      });
    }
    for (Tools& tools : tools_) collect(job, tools);
    for (const LeafTask& task : job.tasks) {
      if (task.total == nullptr) continue;
      const auto wanted = job.gradients.wanted;
      const Slot& slot = layout_->slots[to_size(std::ranges::find(wanted, 1) - wanted.begin())];
      const Cell* bins = task.targets[0].histogram + slot.first_cell;
      *task.total = std::accumulate(bins, bins + slot.bins, Cell{});
    }
  }

  /// Runs a job of one task on the calling worker, while other workers run theirs.
  void run_on(std::size_t worker, const SearchJob& job) {
    run_piece(job, {JobPiece::Step::whole, 0}, worker);
    collect(job, tools_[worker]);
  }

  // The two halves of `run`, between which a cluster adds up its histograms.

  void build_only(SearchJob job) {
    unsearched_.assign(job.tasks.begin(), job.tasks.end());
    for (LeafTask& task : unsearched_) task.targets = {SearchTarget{task.targets[0].histogram}};
    job.tasks = unsearched_;
    run(job);
  }

  void search_only(const SearchJob& job, Range slots) {
    if (slots.size() == 0) return;
    const std::size_t cells = cells_of(*layout_, slots).size();
    const std::size_t slices =
        std::min(slots.size(), std::max(cells / 8192, workers_->count_for(cells, 512)));
    workers_->run(job.tasks.size() * slices, [&](std::size_t i, std::size_t worker) {
      const Range share = nth_share(i % slices, slices, slots.size());
      search(job, i / slices, {slots.begin + share.begin, slots.begin + share.end}, tools_[worker]);
    });
    for (Tools& tools : tools_) collect(job, tools);
  }

 private:
  /// The best splits that one worker has found for a task's targets.
  struct Finding {
    std::size_t task = 0;
    std::array<Candidate, 2> best;
  };

  struct alignas(64) Tools {
    BinnedNode question;
    std::vector<PanelBuilder> builders;
    FeatureSearch search;
    std::vector<Finding> findings;
    std::size_t found = 0;
  };

  void run_piece(const SearchJob& job, const JobPiece& piece, std::size_t worker) {
    const LeafTask& task = job.tasks[piece.task];
    Tools& tools = tools_[worker];
    const auto divide = [&](std::size_t block) {
      if (task.split != nullptr)
        job.partition->divide(task.division, block, tools.question, worker);
    };
    const auto ask = [&] {
      if (task.split != nullptr) tools.question.ask(*data_, task.split->feature, task.split->split);
    };
    switch (piece.step) {
      case JobPiece::Step::whole:
        ask();
        for (std::size_t block = 0; block < job.partition->blocks(); ++block) divide(block);
        return add_and_search(job, piece.task, panels_, tools);
      case JobPiece::Step::divide:
        ask();
        return blocks_[piece.task].drain(piece.index, divide);
      case JobPiece::Step::divide_and_add:
        ask();
        return add_blocks(job, piece, divide, tools);
      case JobPiece::Step::merge_and_search:
        return merge_and_search(job, piece, tools);
      case JobPiece::Step::add_and_search: {
        const Range share = nth_share(piece.index, piece.count, schedule_.strips().size());
        add_and_search(job, piece.task, {&schedule_.strips()[share.begin], share.size()}, tools);
      }
    }
  }

  std::span<PanelBuilder> builders(Tools& tools, std::size_t count) const {
    while (tools.builders.size() < count)
      tools.builders.emplace_back(data_->store, workers_->isa());
    return {tools.builders.data(), count};
  }

  /// Each strip is searched while its cells are in cache.
  void add_and_search(const SearchJob& job, std::size_t t, std::span<const Strip> strips,
                      Tools& tools) {
    const LeafTask& task = job.tasks[t];
    if (task.targets[0].histogram == nullptr) return;
    PanelBuilder& builder = builders(tools, 1)[0];
    for (std::size_t s = 0; s < strips.size(); ++s) {
      Strip strip = strips[s];
      for (; s + 1 < strips.size() && strips[s + 1].panel == strip.panel; ++s) {
        strip.columns.end = strips[s + 1].columns.end;
        strip.slots.end = strips[s + 1].slots.end;
      }
      builder.begin(strip.panel, strip.columns, job.gradients, task.targets[0].histogram);
      for (std::size_t block = 0; block < job.partition->blocks(); ++block)
        builder.add(job.partition->rows(task.built_part, block));
      builder.finish();
      search(job, t, strip.slots, tools);
    }
  }

  void add_blocks(const SearchJob& job, const JobPiece& piece, Callback<void(std::size_t)> divide,
                  Tools& tools) {
    const LeafTask& task = job.tasks[piece.task];
    Cell* histogram = piece.index == 0 ? task.targets[0].histogram
                                       : partials_[piece.partials.begin + piece.index - 1].data();
    const std::span<PanelBuilder> all = builders(tools, panels_.size());
    for (std::size_t p = 0; p < all.size(); ++p) all[p].begin(p, job.gradients, histogram);
    blocks_[piece.task].drain(piece.index, [&](std::size_t block) {
      divide(block);
      for (PanelBuilder& builder : all) builder.add(job.partition->rows(task.built_part, block));
    });
    for (PanelBuilder& builder : all) builder.finish();
  }

  void merge_and_search(const SearchJob& job, const JobPiece& piece, Tools& tools) {
    const Range slots = slots_of_share(*layout_, piece.index, piece.count);
    if (slots.size() == 0) return;
    const Range cells = cells_of(*layout_, slots);
    Cell* own = job.tasks[piece.task].targets[0].histogram + cells.begin;
    for (std::size_t p = piece.partials.begin; p < piece.partials.end; ++p) {
      SPINNEY_KERNEL(workers_->isa(), combine_cells<false>)
      (partials_[p].data() + cells.begin, cells.size(), own);
    }
    search(job, piece.task, slots, tools);
  }

  /// Searches the first target, subtracts it from the parent, and searches the second.
  void search(const SearchJob& job, std::size_t t, Range slot_range, Tools& tools) {
    const std::array<SearchTarget, 2>& targets = job.tasks[t].targets;
    if (slot_range.size() == 0 || targets[0].histogram == nullptr) return;
    const Range cells = cells_of(*layout_, slot_range);
    Finding& finding = finding_for(t, tools);
    const auto improve = [&](std::size_t side, const Cell* needed_next) {
      const SearchTarget& target = targets[side];
      if (target.best == nullptr) return;
      for_each_run_of(target.rules.allowed, slot_range, [&](Range run) {
        const auto slots = std::span(layout_->slots).subspan(run.begin, run.size());
        tools.search.improve(finding.best[side], slots, target.histogram, job.gradients.scale,
                             needed_next + (slots[0].first_cell - cells.begin), *job.settings,
                             target.rules);
      });
    };
    const Cell* own = targets[0].histogram;
    Cell* parent = targets[1].histogram;
    // The cells after these are fetched early only if this worker is likely to need them next.
    const bool has_next = panels_.size() >= 2 * workers_->active();
    const Cell* next = own + (has_next ? cells.end : cells.begin);
    improve(0, parent == nullptr ? next : parent + cells.begin);
    if (parent == nullptr) return;
    for_each_run_of(job.gradients.wanted, slot_range, [&](Range run) {
      const Range wanted = cells_of(*layout_, run);
      SPINNEY_KERNEL(workers_->isa(), combine_cells<true>)
      (own + wanted.begin, wanted.size(), parent + wanted.begin);
    });
    improve(1, next);
  }

  static Finding& finding_for(std::size_t task, Tools& tools) {
    if (tools.found > 0 && tools.findings[tools.found - 1].task == task)
      return tools.findings[tools.found - 1];
    if (tools.findings.size() == tools.found) tools.findings.emplace_back();
    Finding& finding = tools.findings[tools.found++];
    finding.task = task;
    for (Candidate& best : finding.best) best.split.gain = 0;
    return finding;
  }

  static void collect(const SearchJob& job, Tools& tools) {
    if (tools.found == 0) return;
    for (const Finding& finding : std::span(tools.findings).first(tools.found)) {
      for (std::size_t side = 0; side < 2; ++side) {
        Candidate* best = job.tasks[finding.task].targets[side].best;
        if (best != nullptr) best->consider(finding.best[side].split, finding.best[side].feature);
      }
    }
    tools.found = 0;
  }

  const BinnedRows* data_;
  const Layout* layout_;
  Workers* workers_;
  JobSchedule schedule_;
  std::vector<Strip> panels_;
  std::vector<TaskQueue> blocks_;  // by task
  std::vector<Buffer<Cell>> partials_;
  std::vector<Tools> tools_;  // by worker
  std::vector<LeafTask> unsearched_;
};

}  // namespace spinney::detail
