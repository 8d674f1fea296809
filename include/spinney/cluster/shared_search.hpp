#pragma once

// The split search, for rows that are spread over ranks.
//
// Each rank builds a leaf's histogram from its own rows, and is responsible for one share of the
// features. In a first exchange it gets the other ranks' cells for that share. It adds them up,
// subtracts for the sibling, and searches. In a second exchange all learn each rank's best splits.
// So only the smaller sibling's histogram ever travels, and only its cells that hold rows.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/cluster/transport.hpp"
#include "spinney/core/grow/grower.hpp"

namespace spinney::detail {

/// Writes a byte of flags for each 8 cells, and after it the cells that hold rows. Moves `out` past
/// them.
inline void pack_cells(std::span<const Cell> cells, char*& out) {
  char* next = out;
  for (std::size_t first = 0; first < cells.size(); first += 8) {
    char* const flags = next++;
    unsigned held = 0;
    for (std::size_t i = 0; i < 8 && first + i < cells.size(); ++i) {
      const unsigned has_rows = cells[first + i][1] != 0 ? 1 : 0;
      std::memcpy(next, &cells[first + i], sizeof(Cell));
      next += has_rows * sizeof(Cell);
      held |= has_rows << i;
    }
    *flags = static_cast<char>(held);
  }
  out = next;
}

/// Adds what `pack_cells` wrote, and moves `next` past it.
inline void add_packed_cells(const char*& next, std::span<Cell> cells) {
  for (std::size_t first = 0; first < cells.size(); first += 8) {
    for (unsigned held = static_cast<unsigned char>(*next++); held != 0; held &= held - 1) {
      cells[first + static_cast<std::size_t>(std::countr_zero(held))] += portable::load<Cell>(next);
      next += sizeof(Cell);
    }
  }
}

class SharedSearch {
 public:
  SharedSearch(const Layout& layout, Transport& transport)
      : layout_(&layout), transport_(&transport), shards_(&transport), packed_(shards_.count()) {}

  /// Completes the trees that the growers have started. Their searches share each exchange.
  void grow(std::span<Grower* const> growers) {
    for (;;) {
      searches_.clear();
      for (Grower* grower : growers) {
        if (const auto job = grower->next_job()) searches_.push_back({&grower->search(), *job});
      }
      if (searches_.empty()) return;
      add_up_histograms();
      for (Search& search : searches_)
        search.tool->search_only(search.job, slots_of(shards_.own()));
      agree_on_splits();
    }
  }

 private:
  struct Search {
    LeafSearch* tool;
    SearchJob job;
  };

  [[nodiscard]] Range slots_of(std::size_t rank) const {
    return slots_of_share(*layout_, rank, shards_.count());
  }

  /// Calls `use(cells)` for each of the job's leaves: for its total, if it wants one, and for the
  /// features of a rank's share that its tree may use.
  template <class Use>
  void for_each_run(const SearchJob& job, std::size_t rank, const Use& use) const {
    for (const LeafTask& task : job.tasks) {
      if (task.total != nullptr) use(std::span(task.total, 1));
      if (task.targets[0].histogram == nullptr) continue;
      for_each_run_of(job.gradients.wanted, slots_of(rank), [&](Range slots) {
        const Range cells = cells_of(*layout_, slots);
        use(std::span(task.targets[0].histogram + cells.begin, cells.size()));
      });
    }
  }

  /// At most, a cell takes a byte of flags.
  char* room_for(std::size_t rank) {
    const Range slots = slots_of(rank);
    const std::size_t cells = 1 + (slots.size() == 0 ? 0 : cells_of(*layout_, slots).size());
    std::size_t bytes = 0;
    for (const Search& search : searches_)
      bytes += search.job.tasks.size() * cells * (sizeof(Cell) + 1);
    if (packed_[rank].size() < bytes) packed_[rank] = Buffer<char>(bytes);
    return packed_[rank].data();
  }

  void add_up_histograms() {
    std::vector<char*> ends(shards_.count());
    for (std::size_t rank = 0; rank < ends.size(); ++rank) ends[rank] = room_for(rank);
    for (const auto& [tool, job] : searches_) {
      tool->build_only(job);
      for (std::size_t rank = 0; rank < ends.size(); ++rank) {
        if (rank == shards_.own()) continue;
        for_each_run(job, rank, [&](std::span<Cell> cells) { pack_cells(cells, ends[rank]); });
      }
    }
    std::vector<std::string_view> out(ends.size());
    for (std::size_t rank = 0; rank < out.size(); ++rank)
      out[rank] = {packed_[rank].data(), ends[rank]};
    const std::vector<std::string> in = transport_->exchange(Topic::histograms, out);
    for (std::size_t rank = 0; rank < in.size(); ++rank) {
      if (rank == shards_.own()) continue;
      const char* next = in[rank].data();
      for (const Search& search : searches_) {
        for_each_run(search.job, shards_.own(),
                     [&](std::span<Cell> cells) { add_packed_cells(next, cells); });
      }
    }
  }

  template <class Io>
  static void transfer(Io& io, Candidate& candidate) {
    Split& split = candidate.split;
    io.fields(split.gain);
    if (!split) return;
    io.fields(candidate.feature, split.left, split.right, split.left_value, split.right_value,
              split.last_left_bin, split.missing_left, split.l2, split.has_missing);
    io.list(split.left_bins, [&](auto& bin) { io.fields(bin); });
  }

  template <class Use>
  void for_each_best(const Use& use) const {
    for (const Search& search : searches_) {
      for (const LeafTask& task : search.job.tasks) {
        for (const SearchTarget& target : task.targets) {
          if (target.best != nullptr) use(*target.best);
        }
      }
    }
  }

  void agree_on_splits() {
    ByteWriter own;
    for_each_best([&](Candidate& best) { transfer(own, best); });
    for (const std::string& message : transport_->gather(Topic::splits, own.bytes)) {
      ByteReader reader(message);
      for_each_best([&](Candidate& best) {
        Candidate theirs;
        transfer(reader, theirs);
        best.consider(theirs.split, theirs.feature);
      });
    }
  }

  const Layout* layout_;
  Transport* transport_;
  Shards shards_;
  std::vector<Search> searches_;
  std::vector<Buffer<char>> packed_;  // by rank
};

}  // namespace spinney::detail
