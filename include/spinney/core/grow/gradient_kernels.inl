// Passes over the rows' gradients before a tree is grown.

/// Narrows (g, h) pairs to float. `values` holds `rows` pairs, a multiple of 4. Returns whether any
/// hessian is negative.
inline bool narrow_gradients(const double* values, std::size_t rows, RowGradient* out) {
  Doubles least{};
  for (std::size_t i = 0; i < 2 * rows; i += lanes) {
    const auto pairs = load<Doubles>(values + i);
    store(out + i / 2, __builtin_convertvector(pairs, HalfFloats));
    least = lesser_of(least, pairs);
  }
  bool negative = false;
  for (std::size_t i = 1; i < lanes; i += 2) negative |= least[i] < 0;
  return negative;
}

/// Adds each of `rows` gradients, a multiple of 8, times the factors to `mixed`.
inline void add_to_mix(const RowGradient* gradients, std::size_t rows, MixFactors factors,
                       RowGradient* mixed) {
  Floats scale{};
  for (std::size_t i = 0; i < 2 * lanes; ++i)
    scale[i] = i % 2 == 0 ? factors.gradient : factors.hessian;
  for (std::size_t i = 0; i < rows; i += lanes)
    store(mixed + i, load<Floats>(mixed + i) + rounded(load<Floats>(gradients + i) * scale));
}

/// The sums run in 16 fixed lanes, so they are the same for any width of vector.
inline Magnitudes sum_magnitudes(std::span<const RowGradient> rows) {
  constexpr std::size_t vectors = 16 / lanes;
  std::array<Doubles, vectors> sums{};
  std::array<RowGradient, 8> last{};
  for (std::size_t i = 0; i < rows.size(); i += 8) {
    const RowGradient* eight = &rows[i];
    if (i + 8 > rows.size()) {
      std::copy_n(eight, rows.size() - i, last.data());
      eight = last.data();
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v) {
      sums[v] = rounded(sums[v] + magnitude(widen(load<HalfFloats>(eight + v * lanes / 2))));
    }
  }
  Magnitudes total;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 16; i += 2) {
    total.gradient = rounded(total.gradient + sums[i / lanes][i % lanes]);
    total.hessian = rounded(total.hessian + sums[i / lanes][i % lanes + 1]);
  }
  return total;
}

/// The even and the odd lanes of `a` followed by `b`.
template <std::size_t odd, std::size_t... lane>
[[gnu::always_inline]] inline Floats alternate_lanes(Floats a, Floats b,
                                                     std::index_sequence<lane...>) {
  return __builtin_shufflevector(a, b, (2 * lane + odd)...);
}

/// Writes the rows for which `RowDraw::keeps` holds, and returns their number.
inline std::size_t draw_rows(const RowDraw& draw, const RowGradient* gradients, Range rows,
                             Row* out) {
  constexpr std::size_t width = 2 * lanes;
  constexpr auto all_lanes = std::make_index_sequence<width>{};
  const RowDraw d = draw;
  const float even = rounded(d.even_odds * d.even_odds);
  Row* next = out;
  std::size_t row = rows.begin;
  for (; row + width <= rows.end; row += width) {
    const auto a = load<Floats>(gradients + row);
    const auto b = load<Floats>(gradients + row + lanes);
    const Floats g = rounded(alternate_lanes<0>(a, b, all_lanes) * d.gradient_scale);
    const Floats h = rounded(alternate_lanes<1>(a, b, all_lanes) * d.hessian_scale);
    const Uint32s numbers = lane_numbers<Uint32s>() + static_cast<Row>(row);
    Uint32s x = (numbers + d.key_low) * 0x9e3779b1U;
    x = (x ^ (x >> 16) ^ d.key_high) * 0x21f0aaadU;
    x = (x ^ (x >> 15)) * 0x735a2d97U;
    const Floats u =
        rounded(__builtin_convertvector(bits_as<Int32s>((x >> 8) | 1), Floats) * 0x1p-24F);
    // One of the two terms is 0.
    const Floats odds = rounded(rounded(g * g) + rounded(h * h)) + even;
    next = store_selected(next, numbers, negative_lanes(rounded(u * u) < odds));
  }
  for (; row < rows.end; ++row) {
    if (d.keeps(static_cast<Row>(row), gradients[row])) *next++ = static_cast<Row>(row);
  }
  return static_cast<std::size_t>(next - out);
}
