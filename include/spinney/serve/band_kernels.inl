/// A binary search in every lane. It reads and writes up to the next multiple of 64 values.
template <class Real>
inline void band_values(const StripSearch<Real> search, const Real* values, std::size_t count,
                        std::uint8_t* bytes) {
  using Keys = std::conditional_t<sizeof(Real) == 4, Int32s, Int64s>;
  constexpr std::size_t width = sizeof(Keys) / sizeof(Real);
  constexpr std::size_t abreast = 4;
  for (std::size_t i = 0; i < count; i += abreast * width) {
    std::array<Keys, abreast> keys;
    std::array<Keys, abreast> bands{};
#pragma GCC unroll 4
    for (std::size_t v = 0; v < abreast; ++v) {
      const auto bits = load<Keys>(values + i + v * width);
      const Keys size = bits & highest_key<Real>;
      const Keys missing = Keys{} + search.missing_key;
      const Keys key = size > infinity_key<Real> ? missing : bits < 0 ? -size : size;
      keys[v] = size > search.missing_magnitude ? key : missing;
    }
    for (std::size_t level = 1; level < search.size; level *= 2) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < abreast; ++v) {
        const Keys cuts = pick(search.tree + level, level, bands[v]);
        bands[v] += bands[v];
        bands[v] = keys[v] > cuts ? bands[v] + 1 : bands[v];
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < abreast; ++v) {
      store_low_bytes(bytes + i + v * width, bands[v] ^ band_byte(0));
    }
  }
}

/// Copies `bands`, but gives the lowest band to the rows whose byte in `last_strip` is `missing`.
inline void lower_missing(const std::uint8_t* bands, const std::uint8_t* last_strip,
                          std::uint8_t missing, std::size_t rows, std::uint8_t* twin) {
  for (std::size_t i = 0; i < rows; i += sizeof(Bytes)) {
    const Bytes lowest = Bytes{} + band_byte(0);
    store(twin + i, load<Bytes>(last_strip + i) == missing ? lowest : load<Bytes>(bands + i));
  }
}
