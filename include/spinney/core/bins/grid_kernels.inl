// See bin_lookup.hpp.

/// Writes the square of each of `count` values, rounding their number up to whole vectors, and
/// returns whether any was NaN. A NaN's square is some square.
inline bool find_squares(const Grid grid, const double* values, std::size_t count,
                         std::uint32_t* squares) {
  using HalfInts [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::int32_t;
  const Doubles last = rounded(Doubles{} + grid.last);
  const Doubles zero = rounded(Doubles{});
  Int64s nan_in_sign{};
  for (std::size_t i = 0; i < count; i += lanes) {
    const auto x = load<Doubles>(values + i);
    const Int64s past_infinity =
        bits_as<std::int64_t>(math::infinity) - bits_as<Int64s>(magnitude(x));
    nan_in_sign |= past_infinity;
    const Doubles position = rounded((past_infinity < 0 ? zero : x) - grid.origin) * grid.scale;
    store(squares + i,
          __builtin_convertvector(lesser_of(greater_of(position, zero), last), HalfInts));
  }
  bool any_nan = false;
  for (std::size_t i = 0; i < lanes; ++i) any_nan |= nan_in_sign[i] < 0;
  return any_nan;
}
