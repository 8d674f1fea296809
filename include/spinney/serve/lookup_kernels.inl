/// Appends a digit in base `limit` + 2 to each of `cells`: the value's code if that is below
/// `limit`, `limit` for any higher code, and one more for a value that has none.
inline void append_codes(const double* values, std::size_t rows, std::int32_t limit,
                         std::uint32_t* cells) {
  using HalfInt32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::int32_t;
  const Doubles highest = Doubles{} + static_cast<double>(limit);
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto x = load<Doubles>(values + i);
    const Doubles coded = x < double{no_category} ? lesser_of(x, highest) : highest + 1;
    const auto digits = __builtin_convertvector(x > -1 ? coded : highest + 1, HalfInt32s);
    store(cells + i, load<HalfInt32s>(cells + i) * (limit + 2) + digits);
  }
}
