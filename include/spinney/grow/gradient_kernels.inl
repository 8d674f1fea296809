// Passes over the rows' gradients before a tree is grown.

/// Narrows (g, h) pairs to float and sums their magnitudes. `values` holds `rows` pairs, a multiple
/// of 4. The sums run in 8 fixed lanes, so they are the same for any width of vector.
/// A negative hessian makes the result NaN.
inline Magnitudes narrow_gradients(const double* values, std::size_t rows, RowGradient* out) {
  constexpr std::size_t vectors = 8 / lanes;
  std::array<Doubles, vectors> sums{};
  Doubles least{};
  for (std::size_t i = 0; i < 2 * rows; i += 8) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < vectors; ++v) {
      const auto pairs = load<Doubles>(values + i + v * lanes);
      store(out + (i + v * lanes) / 2, __builtin_convertvector(pairs, HalfFloats));
      sums[v] = rounded(sums[v] + magnitude(pairs));
      least = lesser_of(least, pairs);
    }
  }
  Magnitudes total;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 8; i += 2) {
    total.gradient = rounded(total.gradient + sums[i / lanes][i % lanes]);
    total.hessian = rounded(total.hessian + sums[i / lanes][i % lanes + 1]);
    if (least[i % lanes + 1] < 0) total.hessian = math::nan;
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
