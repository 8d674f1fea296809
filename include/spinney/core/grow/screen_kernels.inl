// Upper bounds on the score of a feature's splits: see screen.hpp.

/// The G lanes and the packed H lanes of `lanes` cells, in no particular order.
struct CellLanes {
  Uint64s gradient;
  Uint64s packed;
};

template <std::size_t... lane>
[[gnu::always_inline]] inline CellLanes lanes_of(Uint64s a, Uint64s b,
                                                 std::index_sequence<lane...> /*all*/) {
  return {__builtin_shufflevector(a, b, (lane / 2 * 2 + lane % 2 * lanes)...),
          __builtin_shufflevector(a, b, (lane / 2 * 2 + lane % 2 * lanes + 1)...)};
}

/// The cells of one vector.
[[gnu::always_inline]] inline Uint64s joined(const Cell* cells) {
#if SPINNEY_VECTOR_BYTES == 16
  return cells[0];
#elif SPINNEY_VECTOR_BYTES == 32
  return __builtin_shufflevector(cells[0], cells[1], 0, 1, 2, 3);
#else
  return __builtin_shufflevector(__builtin_shufflevector(cells[0], cells[1], 0, 1, 2, 3),
                                 __builtin_shufflevector(cells[2], cells[3], 0, 1, 2, 3), 0, 1, 2,
                                 3, 4, 5, 6, 7);
#endif
}

[[gnu::always_inline]] inline CellLanes lanes_of(const std::array<Cell, lanes>& cells) {
  return lanes_of(joined(cells.data()), joined(cells.data() + lanes / 2),
                  std::make_index_sequence<lanes>{});
}

/// With n cells in a vector, the sum up to cell i is that up to cell i - n plus the last n cells.
/// So only one addition for each vector waits on the last.
class RunningSums {
 public:
  [[gnu::always_inline]] explicit RunningSums(Cell start)
      : sums_(joined(std::array{start, start, start, start}.data())) {}

  /// The sums after each of the next `lanes` cells.
  [[gnu::always_inline]] CellLanes next(const Cell* cells) {
    constexpr auto all = std::make_index_sequence<lanes>{};
    const Uint64s first = add(load<Uint64s>(cells), all);
    return lanes_of(first, add(load<Uint64s>(cells + lanes / 2), all), all);
  }

  /// The same for the last cells, which are fewer.
  [[gnu::always_inline]] CellLanes last(const Cell* cells, std::size_t count) const {
    Cell sum{sums_[lanes - 2], sums_[lanes - 1]};
    std::array<Cell, lanes> sums;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lanes; ++i) sums[i] = i >= count ? sum : sum += cells[i];
    return lanes_of(sums);
  }

 private:
  template <std::size_t... lane>
  [[gnu::always_inline]] Uint64s add(Uint64s cells, std::index_sequence<lane...> /*all*/) {
    Uint64s window = cells;
#if SPINNEY_VECTOR_BYTES >= 32
    window += __builtin_shufflevector(cells_, cells, (lane + lanes - 2)...);
#endif
    const Uint64s pairs = window;
#if SPINNEY_VECTOR_BYTES == 64
    window += __builtin_shufflevector(pairs_, pairs, (lane + lanes - 4)...);
#endif
    cells_ = cells;
    pairs_ = pairs;
    return sums_ += window;
  }

  Uint64s sums_;
  Uint64s cells_{};
  Uint64s pairs_{};  // each of `cells_` plus the one before it
};

inline Cell sum_cells(const Cell* cells, std::size_t count) {
  Uint64s sums{};
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes)
    sums += load<Uint64s>(cells + i) + load<Uint64s>(cells + i + lanes / 2);
  Cell sum{};
#pragma GCC unroll 4
  for (std::size_t c = 0; c < lanes; c += 2) sum += Cell{sums[c], sums[c + 1]};
  for (; i < count; ++i) sum += cells[i];
  return sum;
}

/// Whether the next `lanes` cells hold no rows.
[[gnu::always_inline]] inline bool are_empty(const Cell* cells) {
  const Uint64s any = load<Uint64s>(cells) | load<Uint64s>(cells + lanes / 2);
  return nonzero_lanes(bits_as<Bytes>(any)) == 0;
}

class CutScorer {
 public:
  explicit CutScorer(const Screen& screen)
      : screen_(screen),
        total_(screen.scale.to_sums(screen.total)),
        origin_{bits_as<std::uint64_t>(screen.scale.gradient_anchor),
                -static_cast<std::uint64_t>(screen.min_rows)} {}

  /// The best score of the cuts after each of `bins`, with `start` on the left throughout.
  [[gnu::always_inline]] Doubles best_cut(const Cell* bins, std::size_t count, Cell start) const {
    RunningSums sums(origin_ + start);
    Doubles best{};
    // A leaf often spans a small part of a feature's range. The cut before its first rows, which
    // parts them from `start`, is scored as the one that parts the missing values from the rest.
    for (; count >= 2 * lanes && are_empty(bins); count -= lanes) bins += lanes;
    while (count >= 2 * lanes && are_empty(bins + count - lanes)) count -= lanes;
    for (; count >= lanes; count -= lanes, bins += lanes) {
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(bins) +
                                                       screen_.prefetch_offset),
                         0, 2);
      best = greater_of(scores(sums.next(bins)), best);
    }
    return count == 0 ? best : greater_of(scores(sums.last(bins, count)), best);
  }

  /// The best score of one of `bins` against all else.
  [[gnu::always_inline]] Doubles best_alone(const Cell* bins, std::size_t count) const {
    Doubles best{};
    for (std::size_t first = 0; first < count; first += lanes) {
      std::array<Cell, lanes> alone;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < lanes; ++i)
        alone[i] = origin_ + bins[std::min(first + i, count - 1)];
      best = greater_of(scores(lanes_of(alone)), best);
    }
    return best;
  }

  /// Widens `cuts` to hold those of the same cuts that score at least `least`.
  [[gnu::always_inline]] void include_cuts(const Cell* bins, std::size_t count, Cell start,
                                           double least, Range& cuts) const {
    RunningSums sums(origin_ + start);
    for (std::size_t i = 0; i < count; i += lanes) {
      const Doubles score =
          scores(i + lanes <= count ? sums.next(bins + i) : sums.last(bins + i, count - i));
      if (negative_lanes(bits_as<Int32s>(score >= least)) == 0) continue;
      cuts = {std::min(cuts.begin, i), std::max(cuts.end, std::min(count, i + lanes))};
    }
  }

 private:
  /// G_L^2/a + G_R^2/b = (G_L^2 b + G_R^2 a) / (a b), or 0 where a side has too few rows.
  [[gnu::always_inline]] Doubles scores(const CellLanes& left) const {
    const FixedPoint& scale = screen_.scale;
    const Uint64s units =
        (left.packed >> scale.count_bits) + bits_as<std::uint64_t>(scale.hessian_anchor);
    const Doubles h = rounded(bits_as<Doubles>(units) - scale.hessian_anchor);
    const Doubles g_left = rounded(bits_as<Doubles>(left.gradient) - scale.gradient_anchor);
    const Doubles g_right = total_.gradient - g_left;
    const Doubles a = h + screen_.l2;
    const Doubles b = rounded(total_.hessian - h) + screen_.l2;
    const Doubles score = (g_left * g_left * b + g_right * g_right * a) / (a * b);
    // A count below `min_rows` has wrapped round, to more than the leaf holds.
    const auto spare_rows = bits_as<Int64s>(left.packed & scale.count_mask());
    return spare_rows > total_.rows - 2 * screen_.min_rows ? Doubles{} : score;
  }

  Screen screen_;
  Sums total_;
  /// Sums start with G at its anchor and the count at -min_rows, which saves adding those to each.
  Cell origin_;
};

/// Writes a bound for each of `slots`. A feature whose sets of categories are tried gets none here.
inline void screen_slots(const Screen& screen, std::span<const Slot> slots, const Cell* histogram,
                         double* bounds) {
  const CutScorer scorer(screen);
  const std::uint64_t count_mask = screen.scale.count_mask();
  for (const Slot& slot : slots) {
    const Cell* bins = histogram + slot.first_cell;
    // Most rare features have too few rows outside their common bin to split a leaf at all.
    const std::uint64_t uncommon = (screen.total - bins[slot.common_bin])[1] & count_mask;
    if (static_cast<std::int64_t>(uncommon) < screen.min_rows) {
      *bounds++ = 0;
      continue;
    }
    const std::size_t cuts = slot.bins - 1;
    if (slot.categorical && cuts >= screen.least_for_sets) {
      *bounds++ = math::infinity;
      continue;
    }
    Doubles best =
        slot.categorical ? scorer.best_alone(bins, cuts) : scorer.best_cut(bins, cuts, Cell{});
    if (!slot.categorical && slot.has_missing && (bins[cuts][1] & count_mask) != 0) {
      best = greater_of(best, scorer.best_cut(bins, cuts - 1, bins[cuts]));
    }
    double bound = best[0];
#pragma GCC unroll 8
    for (std::size_t i = 1; i < lanes; ++i) bound = greater_of(bound, best[i]);
    *bounds++ = bound;
  }
}

/// Of a numeric feature: a range that holds each bin after which a cut scores at least `least`.
inline Range cuts_reaching(const Screen& screen, const Slot& slot, const Cell* bins, double least) {
  const CutScorer scorer(screen);
  const std::size_t count = slot.bins - 1;
  Range cuts{count, 0};
  scorer.include_cuts(bins, count, Cell{}, least, cuts);
  if (slot.has_missing) scorer.include_cuts(bins, count - 1, bins[count], least, cuts);
  return cuts;
}

/// Lane 2 of each four: the low half of a cell's count and hessian.
template <std::size_t... lane>
[[gnu::always_inline]] inline Int32s low_packed_lanes(const Cell* cells,
                                                      std::index_sequence<lane...> /*all*/) {
  const auto quarter = [=](std::size_t q) { return cells + q * lanes / 2; };
  const Int32s low =
      __builtin_shufflevector(load<Int32s>(quarter(0)), load<Int32s>(quarter(1)), (2 * lane)...);
  const Int32s high =
      __builtin_shufflevector(load<Int32s>(quarter(2)), load<Int32s>(quarter(3)), (2 * lane)...);
  return __builtin_shufflevector(low, high, (2 * lane + 1)...);
}

/// Writes the bins with at least `least` rows to `out`, which has a vector's room to spare, and
/// returns their number.
inline std::size_t list_frequent_bins(std::span<const Cell> bins, std::uint64_t count_mask,
                                      std::int32_t least, std::uint32_t* out) {
  constexpr std::uint32_t width = 2 * lanes;
  const auto mask = static_cast<std::int32_t>(count_mask);
  std::uint32_t* next = out;
  std::uint32_t b = 0;
  for (; b + width <= bins.size(); b += width) {
    const Int32s rows = low_packed_lanes(&bins[b], std::make_index_sequence<width>{}) & mask;
    next = store_selected(next, lane_numbers<Uint32s>() + b, negative_lanes(least - 1 - rows));
  }
  for (; b < bins.size(); ++b) {
    *next = b;
    next += static_cast<std::int32_t>(bins[b][1] & count_mask) >= least ? 1 : 0;
  }
  return static_cast<std::size_t>(next - out);
}
