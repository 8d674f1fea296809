// Upper bounds on the score of a feature's splits: see screen.hpp.

/// The G lanes and the packed H lanes of `lanes` cells, in no particular order.
struct CellLanes {
  Uint64s gradient;
  Uint64s packed;
};

[[gnu::always_inline]] inline CellLanes lanes_of(const std::array<Cell, lanes>& s) {
#if SPINNEY_VECTOR_BYTES == 16
  return {Uint64s{s[0][0], s[1][0]}, Uint64s{s[0][1], s[1][1]}};
#elif SPINNEY_VECTOR_BYTES == 32
  const Uint64s a = __builtin_shufflevector(s[0], s[1], 0, 1, 2, 3);
  const Uint64s b = __builtin_shufflevector(s[2], s[3], 0, 1, 2, 3);
  return {__builtin_shufflevector(a, b, 0, 4, 2, 6), __builtin_shufflevector(a, b, 1, 5, 3, 7)};
#else
  const Uint64s a = __builtin_shufflevector(__builtin_shufflevector(s[0], s[1], 0, 1, 2, 3),
                                            __builtin_shufflevector(s[2], s[3], 0, 1, 2, 3), 0, 1,
                                            2, 3, 4, 5, 6, 7);
  const Uint64s b = __builtin_shufflevector(__builtin_shufflevector(s[4], s[5], 0, 1, 2, 3),
                                            __builtin_shufflevector(s[6], s[7], 0, 1, 2, 3), 0, 1,
                                            2, 3, 4, 5, 6, 7);
  return {__builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14),
          __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15)};
#endif
}

/// The running sums after each of the next `lanes` cells, of which only `count` are added.
template <bool partial>
[[gnu::always_inline]] inline CellLanes running_sums(const Cell* cells, std::size_t count,
                                                     Cell& sum) {
  std::array<Cell, lanes> sums;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < lanes; ++i) sums[i] = partial&& i >= count ? sum : sum += cells[i];
  return lanes_of(sums);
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
    Cell sum = origin_ + start;
    Doubles best{};
    // A leaf often spans a small part of a feature's range. The cut before its first rows, which
    // parts them from `start`, is scored as the one that parts the missing values from the rest.
    for (; count >= 2 * lanes && are_empty(bins); count -= lanes) bins += lanes;
    while (count >= 2 * lanes && are_empty(bins + count - lanes)) count -= lanes;
    for (; count >= lanes; count -= lanes, bins += lanes) {
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(bins) +
                                                       screen_.prefetch_offset),
                         0, 2);
      best = greater_of(scores(running_sums<false>(bins, lanes, sum)), best);
    }
    return count == 0 ? best : greater_of(scores(running_sums<true>(bins, count, sum)), best);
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
    Cell sum = origin_ + start;
    for (std::size_t i = 0; i < count; i += lanes) {
      const Doubles score =
          scores(i + lanes <= count ? running_sums<false>(bins + i, lanes, sum)
                                    : running_sums<true>(bins + i, count - i, sum));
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
