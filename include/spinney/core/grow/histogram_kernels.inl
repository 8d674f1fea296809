// The loops that add rows to histograms. Most of training is spent here.

#if SPINNEY_VECTOR_BYTES == 64
// A cell is 16 bytes, so wider vectors would compile to the same loops.
using avx2::add_consecutive_rows, avx2::add_listed_rows, avx2::add_scattered_rows,
    avx2::add_to_chosen_columns, avx2::add_to_leaves;
#else
/// `FixedPoint::to_cell`, in four instructions.
class CellMaker {
 public:
  explicit CellMaker(const Gradients& gradients)
      : rows_(gradients.rows),
        anchors_{gradients.scale.gradient_anchor, gradients.scale.hessian_anchor},
        shifts_{0, gradients.scale.count_bits},
        offsets_(Cell{0, 1} - (bits_as<Cell>(anchors_) << shifts_)) {}

  [[gnu::always_inline]] void prefetch(std::size_t row) const { __builtin_prefetch(rows_ + row); }

  [[gnu::always_inline]] Cell operator()(std::size_t row) const {
#ifdef __x86_64__
    const Pair pair = _mm_cvtps_pd(bits_as<__m128>(_mm_loadu_si64(rows_ + row)));
#else
    const Pair pair = portable::widen(load<portable::HalfFloats>(rows_ + row));
#endif
    return (bits_as<Cell>(pair + anchors_) << shifts_) + offsets_;
  }

 private:
  using Pair [[gnu::vector_size(16)]] = double;

  const RowGradient* rows_;
  Pair anchors_;
  Cell shifts_;
  Cell offsets_;  // takes the anchors away and counts the row
};

/// column[code] += value, in four instructions. The barriers stop the compiler from spending a
/// fifth on an address that the load and the store can each form for free.
template <class Sum>
[[gnu::always_inline]] inline void add_at(Sum* column, std::size_t code, Sum value) {
  char* const bytes = reinterpret_cast<char*>(column);
  std::size_t offset = code * sizeof(Sum);
  asm("" : "+r"(offset));
  value += *reinterpret_cast<Sum*>(bytes + offset);
  asm("" : "+r"(offset));
  *reinterpret_cast<Sum*>(bytes + offset) = value;
}

/// The columns that a loop is unrolled over. Fewer of the wide ones' tallies fit a cache.
template <class Code>
constexpr std::size_t column_group = 8 / sizeof(Code);

/// Scattered rows: all columns of a row at once, so that fetching later rows hides behind the
/// updates. The panel has `odd` columns, from 1 to a group, and then whole groups.
template <std::size_t odd, class Code>
void add_by_rows(const Codes<Code>& panel, const Gradients& gradients, std::span<const Row> rows,
                 Cell* tally, std::size_t tally_stride) {
  constexpr std::size_t group = column_group<Code>;
  const std::size_t stride = sizeof(Code) == 1 ? byte_tally_stride : tally_stride;
  const Codes<Code> codes = panel;
  const CellMaker cell_of(gradients);
  const Row* later = rows.data();
  const Row* const end = later + rows.size();
  const auto fetch = [&] {
    __builtin_prefetch(codes.by_row + *later * codes.row_stride);
    cell_of.prefetch(*later++);
  };
  while (later != end && later - rows.data() < 24) fetch();
  for (const Row row : rows) {
    if (later != end) fetch();
    const Cell cell = cell_of(row);
    const Code* code = codes.by_row + row * codes.row_stride;
#pragma GCC unroll 8
    for (std::size_t c = 0; c < odd; ++c) add_at(tally + c * stride, code[c], cell);
    Cell* column = tally + odd * stride;
    for (std::size_t first = odd; first != codes.columns;
         first += group, column += group * stride) {
#pragma GCC unroll 8
      for (std::size_t c = 0; c < group; ++c) add_at(column + c * stride, code[first + c], cell);
    }
  }
}

template <class Code, std::size_t... less>
constexpr auto row_adders(std::index_sequence<less...> /*odd - 1*/) {
  return std::array{add_by_rows<less + 1, Code>...};
}

template <class Code>
void add_scattered_rows(const Codes<Code>& codes, const Gradients& gradients,
                        std::span<const Row> rows, Cell* tally, std::size_t tally_stride) {
  static constexpr auto adders = row_adders<Code>(std::make_index_sequence<column_group<Code> >{});
  adders[(codes.columns - 1) % adders.size()](codes, gradients, rows, tally, tally_stride);
}

/// The same for some of the columns, at the cost of one more load an update.
template <class Code>
void add_to_chosen_columns(const Codes<Code>& panel, std::span<const std::uint32_t> chosen,
                           const Gradients& gradients, std::span<const Row> rows, Cell* tally,
                           std::size_t tally_stride) {
  const Codes<Code> codes = panel;
  const CellMaker cell_of(gradients);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row later = rows[std::min(i + 24, rows.size() - 1)];
    __builtin_prefetch(codes.by_row + later * codes.row_stride);
    cell_of.prefetch(later);
    const Cell cell = cell_of(rows[i]);
    const Code* code = codes.by_row + rows[i] * codes.row_stride;
#pragma GCC unroll 4
    for (const std::size_t c : chosen) add_at(tally, c * tally_stride + code[c], cell);
  }
}

template <std::size_t width, class Code, class Sum>
void add_to_columns(const Code* codes, std::size_t column_stride, std::span<const Sum> cells,
                    Sum* tally, std::size_t tally_stride) {
  const std::size_t stride = sizeof(Code) == 1 ? byte_tally_stride : tally_stride;
  const std::size_t count = cells.size();
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    const Sum cell = cells[i];
#pragma GCC unroll 8
    for (std::size_t c = 0; c < width; ++c) {
      add_at(tally + c * stride, codes[c * column_stride + i], cell);
    }
  }
}

template <class Code, std::size_t... less>
constexpr auto column_adders(std::index_sequence<less...> /*width - 1*/) {
  return std::array{add_to_columns<less + 1, Code, Cell>...};
}

/// Consecutive rows: a few neighbouring columns at a time, whose tallies stay in the first-level
/// cache. `batch` has room for `batch_rows` cells.
template <class Code>
void add_consecutive_rows(const Codes<Code>& codes, std::span<const std::uint32_t> chosen,
                          const Gradients& gradients, Range rows, Cell* batch, Cell* tally,
                          std::size_t tally_stride) {
  constexpr std::size_t widest = std::min<std::size_t>(7, column_group<Code>);
  constexpr auto adders = column_adders<Code>(std::make_index_sequence<widest>{});
  const CellMaker cell_of(gradients);
  for (std::size_t first = rows.begin; first < rows.end; first += batch_rows) {
    const std::size_t count = std::min(batch_rows, rows.end - first);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) batch[i] = cell_of(first + i);
    for (std::size_t begin = 0, end = 1; begin < chosen.size(); begin = end++) {
      while (end < chosen.size() && chosen[end] == chosen[end - 1] + 1) ++end;
      const std::size_t groups = ceil_div(end - begin, adders.size());
      for (std::size_t g = 0; g < groups; ++g) {
        const Range group = nth_share(g, groups, end - begin);
        const std::size_t column = chosen[begin] + group.begin;
        adders[group.size() - 1](codes.column(column) + first, codes.column_stride, {batch, count},
                                 tally + column * tally_stride, tally_stride);
      }
    }
  }
}

/// Adds consecutive rows to their leaves. Each leaf has four cells, which the rows take in turn, so
/// that an update seldom waits for the last.
inline void add_to_leaves(const std::uint8_t* leaves, const Gradients& gradients, Range rows,
                          Cell* cells) {
  const CellMaker cell_of(gradients);
  std::size_t row = rows.begin;
  for (; row + 4 <= rows.end; row += 4) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i)
      add_at(cells + i, std::size_t{4} * leaves[row + i], cell_of(row + i));
  }
  for (; row < rows.end; ++row) cells[std::size_t{4} * leaves[row]] += cell_of(row);
}

/// Adds each row to the cells that it lists, and returns the rows' total.
template <class Entry>
Cell add_listed_rows(const PackedLists<Entry>& lists, const Gradients& gradients,
                     std::span<const Row> rows, Cell* histogram) {
  const CellMaker cell_of(gradients);
  const std::size_t* starts = lists.starts.data();
  const Entry* entries = lists.values.data();
  Cell total{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    __builtin_prefetch(starts + rows[std::min(i + 20, rows.size() - 1)]);
    const Row later = rows[std::min(i + 8, rows.size() - 1)];
    cell_of.prefetch(later);
    const char* later_list = reinterpret_cast<const char*>(entries + starts[later]);
#pragma GCC unroll 3
    for (std::size_t line = 0; line < 3; ++line) __builtin_prefetch(later_list + 64 * line);

    const Cell cell = cell_of(rows[i]);
    total += cell;
    const Entry* end = entries + starts[rows[i] + 1];
    for (const Entry* entry = entries + starts[rows[i]]; entry != end; entry += Lists::group) {
#pragma GCC unroll 8
      for (std::size_t e = 0; e < Lists::group; ++e) add_at(histogram, entry[e], cell);
    }
  }
  return total;
}
#endif

inline constexpr std::size_t cells_per_vector = lanes / 2;

/// `add_to_leaves` for `outputs_together` outputs, whose cells take the place of each one there.
template <std::size_t... output>
void add_vectors_to_leaves(const std::uint8_t* leaves, const Gradients* outputs, Range rows,
                           Cell* cells, std::index_sequence<output...> /*those of one vector*/) {
  using Pairs [[gnu::vector_size(sizeof(HalfFloats))]] = std::uint64_t;
  Doubles anchors{};
  Uint64s shifts{};
  Uint64s counts{};
  for (std::size_t i = 0; i < cells_per_vector; ++i) {
    anchors[2 * i] = outputs[i].scale.gradient_anchor;
    anchors[2 * i + 1] = outputs[i].scale.hessian_anchor;
    shifts[2 * i + 1] = outputs[i].scale.count_bits;
    counts[2 * i + 1] = 1;
  }
  const Uint64s offsets = counts - (bits_as<Uint64s>(anchors) << shifts);
  const std::array gradients{outputs[output].rows...};
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const Pairs pairs{load<std::uint64_t>(gradients[output] + row)...};
    const auto units = bits_as<Uint64s>(widen(bits_as<HalfFloats>(pairs)) + anchors);
    Cell* const own = cells + (std::size_t{4} * leaves[row] + row % 4) * outputs_together;
    store(own, load<Uint64s>(own) + ((units << shifts) + offsets));
  }
}

inline void add_outputs_to_leaves(const std::uint8_t* leaves, const Gradients* outputs, Range rows,
                                  Cell* cells) {
  for (std::size_t k = 0; k < outputs_together; k += cells_per_vector) {
    add_vectors_to_leaves(leaves, outputs + k, rows, cells + k,
                          std::make_index_sequence<cells_per_vector>{});
  }
}

/// Copies cells and leaves zeros behind.
inline void move_cells(Cell* from, std::size_t count, Cell* to) {
  std::size_t i = 0;
  for (; i + cells_per_vector <= count; i += cells_per_vector) {
    store(to + i, load<Uint64s>(from + i));
    store(from + i, Uint64s{});
  }
  for (; i < count; ++i) to[i] = std::exchange(from[i], Cell{});
}

/// Adds `from` to `to` and leaves zeros behind. Returns the sum of what it moved.
[[gnu::always_inline]] inline Cell fold_cells(Cell* from, std::size_t count, Cell* to) {
  Uint64s sums{};
  std::size_t i = 0;
  for (; i + cells_per_vector <= count; i += cells_per_vector) {
    const auto moved = load<Uint64s>(from + i);
    store(to + i, load<Uint64s>(to + i) + moved);
    store(from + i, Uint64s{});
    sums += moved;
  }
  Cell sum{};
#pragma GCC unroll 4
  for (std::size_t c = 0; c < cells_per_vector; ++c) sum += Cell{sums[2 * c], sums[2 * c + 1]};
  for (; i < count; ++i) {
    sum += from[i];
    to[i] += std::exchange(from[i], Cell{});
  }
  return sum;
}

/// Turns one column's tally, by code, into its features' histograms, and zeroes it.
/// Each bin of the feature with the highest radix is one run of codes. Summing a run gives that
/// bin, and folding the runs onto the first leaves a tally of the other features.
inline void separate_column(std::span<const Slot> slots, Cell* tally, Cell* histogram) {
  for (std::size_t s = slots.size() - 1; s > 0; --s) {
    const std::size_t run = slots[s].radix;
    Cell* bins = histogram + slots[s].first_cell;
    bins[0] = std::accumulate(tally, tally + run, Cell{});
    for (std::size_t b = 1; b < slots[s].bins; ++b)
      bins[b] = fold_cells(tally + b * run, run, tally);
  }
  move_cells(tally, slots[0].bins, histogram + slots[0].first_cell);
}

/// to += from, or to -= from.
template <bool subtract>
void combine_cells(const Cell* from, std::size_t count, Cell* to) {
  std::size_t i = 0;
  for (; i + cells_per_vector <= count; i += cells_per_vector) {
    const auto term = load<Uint64s>(from + i);
    store(to + i, load<Uint64s>(to + i) + (subtract ? -term : term));
  }
  for (; i < count; ++i) to[i] += subtract ? -from[i] : from[i];
}
