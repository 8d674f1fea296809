// Moving data between lanes takes each instruction set's own instructions.
//
//   widen             each float as a double
//   load_bytes        a byte in each 64-bit lane; only for AVX-512
//   negative_lanes    a bit for each lane, set where it is negative
//   store_selected    writes the lanes whose bit is set, and returns the place after them; it may
//                     write a whole vector
//   nonzero_lanes     a bit for each byte, set where it is not 0
//   permute           table[index] in each lane
//   pick              table[index] in each lane, from a short table in memory; it may read two
//                     vectors past the table's end
//   store_low_bytes   writes the low byte of each lane
//   look_up           table[index & 15] in each byte, or 0 where the index has its top bit set

[[gnu::always_inline]] inline Doubles widen(HalfFloats x) {
#if SPINNEY_VECTOR_BYTES > 16 && !defined(__clang__)
  Doubles wide;  // g++ 12 would convert each half separately
  asm("vcvtps2pd" SPINNEY_UNARY : "=v"(wide) : "vm"(x));
  return wide;
#elif defined(__aarch64__)
  return bits_as<Doubles>(vcvt_f64_f32(bits_as<float32x2_t>(x)));
#else
  return __builtin_convertvector(x, Doubles);
#endif
}

#if SPINNEY_VECTOR_BYTES == 64

template <class Lane, class Vector>
[[gnu::always_inline]] inline Vector pick_from_pair(const Lane* table, Vector index) {
  auto low = load<Vector>(table);
  const auto high = load<Vector>(table + sizeof(Vector) / sizeof(Lane));
  if constexpr (sizeof(Lane) == 4) {
    asm("vpermt2d" SPINNEY_BINARY : "+v"(low) : "v"(index), "v"(high));
  } else {
    asm("vpermt2q" SPINNEY_BINARY : "+v"(low) : "v"(index), "v"(high));
  }
  return low;
}
template <class Lane, class Vector>
[[gnu::always_inline]] inline Vector pick(const Lane* table, std::size_t size, Vector index) {
  constexpr std::size_t width = sizeof(Vector) / sizeof(Lane);
  Vector picked = pick_from_pair(table, index);
  for (std::size_t at = 2 * width; at < size; at += 2 * width) {
    picked = index >= static_cast<Lane>(at) ? pick_from_pair(table + at, index) : picked;
  }
  return picked;
}
[[gnu::always_inline]] inline Int64s load_bytes(const std::uint8_t* from) {
  Int64s wide;
  asm("vpmovzxbq" SPINNEY_UNARY
      : "=v"(wide)
      : "v"(portable::Uint64s{load<std::uint64_t>(from), 0}));
  return wide;
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int32s x) {
  portable::Uint64s bytes;
  asm("vpmovdb" SPINNEY_UNARY : "=v"(bytes) : "v"(x));
  store(out, bytes);
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int64s x) {
  portable::Uint64s bytes;
  asm("vpmovqb" SPINNEY_UNARY : "=v"(bytes) : "v"(x));
  store<std::uint64_t>(out, bytes[0]);
}
[[gnu::always_inline]] inline unsigned negative_lanes(Int32s x) {
  std::uint16_t bits;
  asm("vpmovd2m" SPINNEY_UNARY : "=k"(bits) : "v"(x));
  return bits;
}
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            unsigned bits) {
  asm("vpcompressd {%0, %0%{%1%}%{z%}|%0%{%1%}%{z%}, %0}"
      : "+v"(values)
      : "Yk"(static_cast<std::uint16_t>(bits)));
  store(out, values);
  return out + __builtin_popcount(bits);
}
[[gnu::always_inline]] inline std::uint64_t nonzero_lanes(Bytes x) {
  std::uint64_t bits;
  asm("vptestmb" SPINNEY_BINARY : "=k"(bits) : "v"(x), "v"(x));
  return bits;
}
[[gnu::always_inline]] inline Uint32s permute(Uint32s table, Uint32s index) {
  Uint32s picked;
  asm("vpermd" SPINNEY_BINARY : "=v"(picked) : "v"(index), "v"(table));
  return picked;
}
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table,
                                            Bytes index) {
  Bytes copies;
  Bytes picked;
  asm("vbroadcasti32x4" SPINNEY_UNARY : "=v"(copies) : "m"(table));
  asm("vpshufb" SPINNEY_BINARY : "=v"(picked) : "v"(copies), "v"(index));
  return picked;
}

#elif SPINNEY_VECTOR_BYTES == 32

[[gnu::always_inline]] inline unsigned negative_lanes(Int32s x) {
  unsigned bits;
  asm("vmovmskps" SPINNEY_UNARY : "=r"(bits) : "x"(x));
  return bits;
}
[[gnu::always_inline]] inline Uint32s permute(Uint32s table, Uint32s index) {
  Uint32s picked;
  asm("vpermd" SPINNEY_BINARY : "=x"(picked) : "x"(index), "x"(table));
  return picked;
}
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            unsigned bits) {
  Uint32s order;
  asm("vpmovzxbd" SPINNEY_UNARY : "=x"(order) : "m"(set_bit_positions[bits]));
  store(out, permute(values, order));
  return out + __builtin_popcount(bits);
}
[[gnu::always_inline]] inline std::uint32_t nonzero_lanes(Bytes x) {
  std::uint32_t zeros;
  asm("vpmovmskb" SPINNEY_UNARY : "=r"(zeros) : "x"(x == 0));
  return ~zeros;
}
/// `look_up`, with a table for each half.
template <class Vector>
[[gnu::always_inline]] inline Vector shuffle_halves(Vector tables, Vector index) {
  Vector picked;
  asm("vpshufb" SPINNEY_BINARY : "=x"(picked) : "x"(tables), "x"(index));
  return picked;
}
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table,
                                            Bytes index) {
  Bytes copies;
  asm("vbroadcasti128" SPINNEY_UNARY : "=x"(copies) : "m"(table));
  return shuffle_halves(copies, index);
}
[[gnu::always_inline]] inline Int32s pick(const std::int32_t* table, std::size_t size,
                                          Int32s index) {
  Uint32s picked = permute(load<Uint32s>(table), bits_as<Uint32s>(index));
  for (std::int32_t at = 8; at < static_cast<std::int32_t>(size); at += 8) {
    picked = index < at ? picked : permute(load<Uint32s>(table + at), bits_as<Uint32s>(index));
  }
  return bits_as<Int32s>(picked);
}
[[gnu::always_inline]] inline Int64s pick(const std::int64_t* table, std::size_t size,
                                          Int64s index) {
  if (size > 16) return Int64s{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
  const auto halves = bits_as<Uint32s>(index << 1 | index << 33 | std::int64_t{1} << 32);
  auto picked = bits_as<Int64s>(permute(load<Uint32s>(table), halves));
  for (std::int64_t at = 4; at < static_cast<std::int64_t>(size); at += 4) {
    picked = index < at ? picked : bits_as<Int64s>(permute(load<Uint32s>(table + at), halves));
  }
  return picked;
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int32s x) {
  const Uint32s fours = shuffle_halves(bits_as<Uint32s>(x), Uint32s{} + 0x0c080400);
  store(out, fours[0]);
  store(out + 4, fours[4]);
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int64s x) {
  const Uint32s twos = shuffle_halves(bits_as<Uint32s>(x), Uint32s{} + 0x0800);
  store(out, static_cast<std::uint16_t>(twos[0]));
  store(out + 2, static_cast<std::uint16_t>(twos[4]));
}

#else

[[gnu::always_inline]] inline unsigned negative_lanes(Int32s x) {
  const Int32s bits = (x < 0) & Int32s{1, 2, 4, 8};
  return static_cast<unsigned>(bits[0] | bits[1] | bits[2] | bits[3]);
}
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            unsigned bits) {
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    *out = values[i];
    out += bits >> i & 1;
  }
  return out;
}
[[gnu::always_inline]] inline std::uint16_t nonzero_lanes(Bytes x) {
  // The product gathers a word's eight different bits in its top byte.
  const Uint64s bits = bits_as<Uint64s>(x != 0) & 0x8040201008040201;
  constexpr std::uint64_t gather = 0x0101010101010101;
  return static_cast<std::uint16_t>(bits[0] * gather >> 56 | bits[1] * gather >> 56 << 8);
}
[[gnu::always_inline]] inline Uint32s permute(Uint32s table, Uint32s index) {
  return Uint32s{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table,
                                            Bytes index) {
#ifdef __aarch64__
  return bits_as<Bytes>(vqtbl1q_u8(vld1q_u8(table.data()), bits_as<uint8x16_t>(index & 0x8f)));
#else
  for (unsigned i = 0; i < 16; ++i) index[i] = index[i] < 128 ? table[index[i] & 15] : 0;
  return index;
#endif
}
[[gnu::always_inline]] inline Int32s pick(const std::int32_t* table, std::size_t, Int32s index) {
  return Int32s{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}
[[gnu::always_inline]] inline Int64s pick(const std::int64_t* table, std::size_t, Int64s index) {
  return Int64s{table[index[0]], table[index[1]]};
}
template <class Vector>
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Vector x) {
#pragma GCC unroll 4
  for (unsigned i = 0; i < sizeof x / sizeof x[0]; ++i) out[i] = static_cast<std::uint8_t>(x[i]);
}

#endif
