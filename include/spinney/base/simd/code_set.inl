/// Not 0 in the lanes whose code is in the set.
[[gnu::always_inline]] inline Bytes is_in(const CodeSet& set, Bytes code) {
  static constexpr std::array<std::uint8_t, 16> bit_of{1, 2, 4, 8, 16, 32, 64, 128,
                                                       1, 2, 4, 8, 16, 32, 64, 128};
  const Bytes bits = look_up(set.bits[0], code) | look_up(set.bits[1], code ^ 0x80);
  return bits & look_up(bit_of, code >> 4);
}
