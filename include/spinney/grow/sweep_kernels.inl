// Routing by sweeps: see sweep.hpp.

#if SPINNEY_VECTOR_BYTES > 16
/// table[index & 15] in each lane, or 0 where the index has its top bit set.
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table, Bytes index) {
  const auto entries = load<__m128i>(table.data());
#if SPINNEY_VECTOR_BYTES == 64
  return bits_as<Bytes>(_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xffff, entries), bits_as<__m512i>(index)));
#else
  return bits_as<Bytes>(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), bits_as<__m256i>(index)));
#endif
}
#endif

/// Writes the leaf of each of `rows`. It rounds their number up to whole vectors.
inline void sweep_rows(std::span<const Sweep> sweeps, std::uint8_t root, Range rows, std::uint8_t* leaves) {
  std::memset(leaves, root, round_up(rows.size(), sizeof(Bytes)));
  for (const Sweep sweep : sweeps) {
    const std::uint8_t* codes = sweep.column + rows.begin;
#if SPINNEY_VECTOR_BYTES > 16
    constexpr std::array<std::uint8_t, 16> bit_of{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    for (std::size_t i = 0; i < rows.size(); i += sizeof(Bytes)) {
      const auto code = load<Bytes>(codes + i);
      const auto leaf = load<Bytes>(leaves + i);
      const Bytes bits = look_up(sweep.left_codes[0], code) | look_up(sweep.left_codes[1], code ^ 0x80);
      const Bytes stays = (bits & look_up(bit_of, code >> 4)) | (leaf ^ sweep.from);
      store(leaves + i, stays == 0 ? Bytes{} + sweep.to : leaf);
    }
#else
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (leaves[i] == sweep.from && !sweep.goes_left(codes[i])) leaves[i] = sweep.to;
    }
#endif
  }
}
