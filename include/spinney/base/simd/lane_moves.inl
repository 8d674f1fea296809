// Moving data between lanes takes each instruction set's own instructions.
//
//   widen             each float as a double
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
#if SPINNEY_VECTOR_BYTES == 64
  return _mm512_maskz_cvtps_pd(0xff, x);
#elif SPINNEY_VECTOR_BYTES == 32
  return _mm256_cvtps_pd(x);  // g++ 12 would convert each half separately
#elif defined(__aarch64__)
  return bits_as<Doubles>(vcvt_f64_f32(bits_as<float32x2_t>(x)));
#else
  return __builtin_convertvector(x, Doubles);
#endif
}

#if SPINNEY_VECTOR_BYTES == 64

template <class Lane, class Vector>
[[gnu::always_inline]] inline Vector pick_from_pair(const Lane* table, Vector index) {
  const auto low = load<__m512i>(table);
  const auto high = load<__m512i>(table + sizeof(Vector) / sizeof(Lane));
  const auto at = bits_as<__m512i>(index);
  return bits_as<Vector>(sizeof(Lane) == 4 ? _mm512_permutex2var_epi32(low, at, high)
                                           : _mm512_permutex2var_epi64(low, at, high));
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
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int32s x) {
  store(out, _mm512_maskz_cvtepi32_epi8(0xffff, bits_as<__m512i>(x)));
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int64s x) {
  _mm_storeu_si64(out, _mm512_maskz_cvtepi64_epi8(0xff, bits_as<__m512i>(x)));
}
[[gnu::always_inline]] inline unsigned negative_lanes(Int32s x) {
  return _mm512_movepi32_mask(bits_as<__m512i>(x));
}
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            unsigned bits) {
  store(out, _mm512_maskz_compress_epi32(static_cast<__mmask16>(bits), bits_as<__m512i>(values)));
  return out + __builtin_popcount(bits);
}
[[gnu::always_inline]] inline std::uint64_t nonzero_lanes(Bytes x) {
  return _mm512_test_epi8_mask(bits_as<__m512i>(x), bits_as<__m512i>(x));
}
[[gnu::always_inline]] inline Uint32s permute(Uint32s table, Uint32s index) {
  return bits_as<Uint32s>(
      _mm512_maskz_permutexvar_epi32(0xffff, bits_as<__m512i>(index), bits_as<__m512i>(table)));
}
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table,
                                            Bytes index) {
  const __m512i copies = _mm512_maskz_broadcast_i32x4(0xffff, load<__m128i>(table.data()));
  return bits_as<Bytes>(_mm512_shuffle_epi8(copies, bits_as<__m512i>(index)));
}

#elif SPINNEY_VECTOR_BYTES == 32

[[gnu::always_inline]] inline unsigned negative_lanes(Int32s x) {
  return static_cast<unsigned>(_mm256_movemask_ps(bits_as<__m256>(x)));
}
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            unsigned bits) {
  const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_bit_positions[bits]));
  store(out, _mm256_permutevar8x32_epi32(bits_as<__m256i>(values), order));
  return out + __builtin_popcount(bits);
}
[[gnu::always_inline]] inline std::uint32_t nonzero_lanes(Bytes x) {
  return ~static_cast<std::uint32_t>(_mm256_movemask_epi8(bits_as<__m256i>(x == 0)));
}
[[gnu::always_inline]] inline Uint32s permute(Uint32s table, Uint32s index) {
  return bits_as<Uint32s>(
      _mm256_permutevar8x32_epi32(bits_as<__m256i>(table), bits_as<__m256i>(index)));
}
[[gnu::always_inline]] inline Bytes look_up(const std::array<std::uint8_t, 16>& table,
                                            Bytes index) {
  const __m256i copies = _mm256_broadcastsi128_si256(load<__m128i>(table.data()));
  return bits_as<Bytes>(_mm256_shuffle_epi8(copies, bits_as<__m256i>(index)));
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
  const auto fours =
      bits_as<Uint32s>(_mm256_shuffle_epi8(bits_as<__m256i>(x), _mm256_set1_epi32(0x0c080400)));
  store(out, fours[0]);
  store(out + 4, fours[4]);
}
[[gnu::always_inline]] inline void store_low_bytes(std::uint8_t* out, Int64s x) {
  const auto twos =
      bits_as<Uint32s>(_mm256_shuffle_epi8(bits_as<__m256i>(x), _mm256_set1_epi16(0x0800)));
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
