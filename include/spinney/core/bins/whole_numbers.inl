// See whole_numbers.hpp.

template <class Scalar>
bool as_whole_numbers(std::span<const Scalar> values, std::uint32_t limit, std::uint32_t* numbers) {
  using HalfInts [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::uint32_t;
  constexpr double anchor = 0x1.8p52;  // adding it leaves a whole number in the low bits
  const Doubles top = rounded(Doubles{} + static_cast<double>(limit - 1));
  const Doubles zero = rounded(Doubles{});
  Doubles worst{};
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) {
    Doubles x;
    if constexpr (sizeof(Scalar) == sizeof(float)) {
      x = widen(load<HalfFloats>(&values[i]));
    } else {
      x = load<Doubles>(&values[i]);
    }
    // A NaN passes through both limits, and then loses to `worst`.
    const Doubles anchored = rounded(lesser_of(top, greater_of(zero, x)) + anchor);
    worst = greater_of(magnitude(rounded(anchored - anchor) - x), worst);
    const Doubles number = x >= zero ? anchored : top + (anchor + 1);
    store(numbers + i, __builtin_convertvector(bits_as<Uint64s>(number), HalfInts));
  }
  bool are_whole = negative_lanes(bits_as<Int32s>(worst > zero)) == 0;
  for (; i < values.size(); ++i) are_whole &= as_whole_number(values[i], limit, numbers[i]);
  return are_whole;
}
