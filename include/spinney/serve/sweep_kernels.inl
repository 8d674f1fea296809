// The inner loops of sweep_engine.hpp. They work in whole vectors, within a block's rows.

/// The labels stay in registers, and the vectors' chains of dependence overlap.
template <std::size_t abreast>
inline void label_vectors(std::span<const Move> moves, const CodeSet* sets,
                          const std::uint8_t* block, std::uint8_t* out) {
  std::array<Bytes, abreast> labels{};
  for (const Move& move : moves) {
    const std::uint8_t* column = block + move.column * rows_in_block;
    const Bytes from = Bytes{} + move.from;
    const Bytes to = Bytes{} + move.to;
    if (move.by_set) {
      const CodeSet set = *sets++;
#pragma GCC unroll 8
      for (std::size_t v = 0; v < abreast; ++v) {
        const Bytes member = is_in(set, load<Bytes>(column + v * sizeof(Bytes)));
        labels[v] = ((member != 0) & (labels[v] == from)) ? to : labels[v];
      }
    } else {
      const auto cut = bits_as<SignedBytes>(Bytes{} + move.cut);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < abreast; ++v) {
        const auto bands = load<SignedBytes>(column + v * sizeof(Bytes));
        labels[v] = ((bands > cut) & (labels[v] == from)) ? to : labels[v];
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < abreast; ++v) store(out + v * sizeof(Bytes), labels[v]);
}

inline void label_rows(std::span<const Move> moves, const CodeSet* sets, const std::uint8_t* block,
                       std::size_t rows, std::uint8_t* labels) {
  constexpr std::size_t width = sizeof(Bytes);
  std::size_t i = 0;
  for (; i + 4 * width < rows; i += 8 * width) label_vectors<8>(moves, sets, block + i, labels + i);
  for (; i < rows; i += 2 * width) label_vectors<2>(moves, sets, block + i, labels + i);
}

/// scores[i] += values[labels[i]]
inline void add_by_label(std::span<const double> values, const std::uint8_t* labels,
                         std::size_t rows, double* scores) {
#if SPINNEY_VECTOR_BYTES == 64
  if (values.size() <= 64) {
    const auto* table = reinterpret_cast<const std::int64_t*>(values.data());
    for (std::size_t i = 0; i < rows; i += lanes) {
      const auto index =
          bits_as<Int64s>(_mm512_maskz_cvtepu8_epi64(0xff, _mm_loadu_si64(labels + i)));
      const auto picked = bits_as<Doubles>(pick(table, values.size(), index));
      store(scores + i, load<Doubles>(scores + i) + picked);
    }
    return;
  }
#endif
  for (std::size_t i = 0; i < rows; i += 8) {
#pragma GCC unroll 4
    for (std::size_t j = i; j < i + 8; j += 2) {
      using Pair = portable::Doubles;
      store(scores + j, load<Pair>(scores + j) + Pair{values[labels[j]], values[labels[j + 1]]});
    }
  }
}
