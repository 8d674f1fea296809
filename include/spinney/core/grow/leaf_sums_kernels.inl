// See leaf_sums.hpp.

/// Writes each output's sums of the rows to `out`, one every `stride`. A vector holds a row's g and
/// h for several outputs.
inline void sum_finely(std::span<const Row> rows, std::span<const Gradients> outputs, FineSums* out,
                       std::size_t stride) {
  constexpr std::size_t width = lanes / 2;
  using Pairs [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::uint64_t;
  for (std::size_t first = 0; first < outputs.size(); first += width) {
    std::array<const RowGradient*, width> from{};
    Doubles anchor{};
    for (std::size_t k = 0; k < width; ++k) {
      const Gradients& own = outputs[std::min(first + k, outputs.size() - 1)];
      from[k] = own.rows;
      anchor[2 * k] = own.scale.gradient_anchor;
      anchor[2 * k + 1] = own.scale.hessian_anchor;
    }
    const auto count_bits = static_cast<int>(outputs[0].scale.count_bits);
    const Doubles fine_anchor = rounded(anchor * power_of_two(count_bits - 51));
    Doubles whole{};
    Doubles rest{};
    for (const Row row : rows) {
      Pairs pairs{};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < width; ++k) pairs[k] = load<std::uint64_t>(from[k] + row);
      const Doubles own = widen(bits_as<HalfFloats>(pairs));
      const Doubles units = (own + anchor) - anchor;
      whole += units;
      rest += (own - units + fine_anchor) - fine_anchor;
    }
    for (std::size_t k = 0; k < width && first + k < outputs.size(); ++k) {
      out[(first + k) * stride] = {FineSums::Pair{whole[2 * k], whole[2 * k + 1]},
                                   FineSums::Pair{rest[2 * k], rest[2 * k + 1]}, std::ssize(rows)};
    }
  }
}
