// The inner loops of sweep_engine.hpp. They work in whole vectors, within a block's rows.

/// The labels stay in registers, and the vectors' chains of dependence overlap.
template <bool is_symmetric, std::size_t abreast>
inline void label_vectors(const Sweeps& sweeps, const std::uint8_t* block, std::uint8_t* out) {
  std::array<Bytes, abreast> labels{};
  const CodeSet* sets = sweeps.sets;
  const Move* const end = sweeps.moves + sweeps.count;
  // With one loop and a branch in it, g++ would start both kinds of test and run out of registers.
  for (const Move* move = sweeps.moves; move != end;) {
    for (; move != end && !move->by_set; ++move) {
      const std::uint8_t* column = block + move->column * rows_in_block;
      const Bytes from = Bytes{} + move->from;
      const Bytes to = Bytes{} + move->to;
      const auto cut = bits_as<SignedBytes>(Bytes{} + move->cut);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < abreast; ++v) {
        const auto bands = load<SignedBytes>(column + v * sizeof(Bytes));
        if constexpr (is_symmetric) {
          labels[v] = bands > cut ? labels[v] + to : labels[v];
        } else {
          labels[v] = ((bands > cut) & (labels[v] == from)) ? to : labels[v];
        }
      }
    }
    for (; move != end && move->by_set; ++move, ++sets) {
      const std::uint8_t* column = block + move->column * rows_in_block;
      const Bytes from = Bytes{} + move->from;
      const Bytes to = Bytes{} + move->to;
#pragma GCC unroll 8
      for (std::size_t v = 0; v < abreast; ++v) {
        const Bytes member = is_in(*sets, load<Bytes>(column + v * sizeof(Bytes)));
        if constexpr (is_symmetric) {
          labels[v] = member != 0 ? labels[v] + to : labels[v];
        } else {
          labels[v] = ((member != 0) & (labels[v] == from)) ? to : labels[v];
        }
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < abreast; ++v) store(out + v * sizeof(Bytes), labels[v]);
}

inline void label_rows(const Sweeps& sweeps, const std::uint8_t* block, std::size_t rows,
                       std::uint8_t* labels) {
  constexpr std::size_t width = sizeof(Bytes);
  std::size_t i = 0;
  if (sweeps.is_symmetric) {
    for (; i < rows; i += 8 * width) label_vectors<true, 8>(sweeps, block + i, labels + i);
  }
  for (; i + 4 * width < rows; i += 8 * width)
    label_vectors<false, 8>(sweeps, block + i, labels + i);
  for (; i < rows; i += 2 * width) label_vectors<false, 2>(sweeps, block + i, labels + i);
}

#if SPINNEY_VECTOR_BYTES == 64
/// `add_by_label` for a table of up to `size` values, which stays in registers.
template <std::size_t size>
inline void add_from_registers(const double* values, const std::uint8_t* labels, std::size_t rows,
                               double* scores) {
  std::array<std::int64_t, size> table;
  std::memcpy(table.data(), values, sizeof table);
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto picked = bits_as<Doubles>(pick(table.data(), size, load_bytes(labels + i)));
    store(scores + i, load<Doubles>(scores + i) + picked);
  }
}
#endif

/// scores[i] += values[labels[i]], where there are `count` values. It may read 64 of them.
inline void add_by_label(const double* values, [[maybe_unused]] std::size_t count,
                         const std::uint8_t* labels, std::size_t rows, double* scores) {
#if SPINNEY_VECTOR_BYTES == 64
  if (count <= 16) return add_from_registers<16>(values, labels, rows, scores);
  if (count <= 32) return add_from_registers<32>(values, labels, rows, scores);
  if (count <= 64) return add_from_registers<64>(values, labels, rows, scores);
#endif
  for (std::size_t i = 0; i < rows; i += 8) {
#pragma GCC unroll 4
    for (std::size_t j = i; j < i + 8; j += 2) {
      using Pair = portable::Doubles;
      store(scores + j, load<Pair>(scores + j) + Pair{values[labels[j]], values[labels[j + 1]]});
    }
  }
}
