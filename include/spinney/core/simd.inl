// Vectors of one instruction set. Operators act lane by lane, and a scalar stands for all lanes.

inline constexpr std::size_t lanes = SPINNEY_VECTOR_BYTES / sizeof(double);

using Doubles [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = double;
using Int64s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::int64_t;
using Uint64s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint64_t;
using Floats [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = float;
using Int32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::int32_t;
using Uint32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint32_t;
using Bytes [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint8_t;
/// One float for each lane of `Doubles`.
using HalfFloats [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = float;

template <class Vector>
[[gnu::always_inline]] inline Vector load(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
[[gnu::always_inline]] inline void store(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class To, class From>
[[gnu::always_inline]] inline To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

/// Hides where `value` came from, so that it is rounded as written. Wrap every product that feeds
/// a sum: a fused multiply-add rounds once instead of twice, and only some CPUs have it.
template <class Real>
[[gnu::always_inline]] inline Real rounded(Real value) {
#if defined(__x86_64__) && SPINNEY_VECTOR_BYTES == 64
  asm("" : "+v"(value));
#elif defined(__x86_64__)
  asm("" : "+x"(value));
#elif defined(__aarch64__)
  asm("" : "+w"(value));
#else
  asm("" : "+m"(value));
#endif
  return value;
}

/// The greater lane of each pair; `b` where either is NaN.
template <class Vector>
[[gnu::always_inline]] inline Vector greater_of(Vector a, Vector b) {
  return a > b ? a : b;
}

template <class Vector>
[[gnu::always_inline]] inline Vector lesser_of(Vector a, Vector b) {
  return a < b ? a : b;
}

[[gnu::always_inline]] inline Doubles magnitude(Doubles x) {
  return bits_as<Doubles>(bits_as<Uint64s>(x) & (~std::uint64_t{0} >> 1));
}

[[gnu::always_inline]] inline Doubles widen(HalfFloats x) {
#if SPINNEY_VECTOR_BYTES == 64
  return _mm512_maskz_cvtps_pd(0xff, x);
#elif SPINNEY_VECTOR_BYTES == 32
  return _mm256_cvtps_pd(x);  // g++ 12 would convert each half separately
#else
  return __builtin_convertvector(x, Doubles);
#endif
}

/// {0, 1, 2, ...}
template <class Vector>
[[gnu::always_inline]] inline Vector lane_numbers() {
  Vector numbers{};
#pragma GCC unroll 16
  for (unsigned i = 0; i < sizeof numbers / sizeof numbers[0]; ++i) numbers[i] = i;
  return numbers;
}

/// Writes the lanes of `values` where `selected` is -1, and returns the place after them.
/// It may write a whole vector.
[[gnu::always_inline]] inline std::uint32_t* store_selected(std::uint32_t* out, Uint32s values,
                                                            Int32s selected) {
#if SPINNEY_VECTOR_BYTES == 64
  const __mmask16 mask = _mm512_movepi32_mask(bits_as<__m512i>(selected));
  store(out, _mm512_maskz_compress_epi32(mask, bits_as<__m512i>(values)));
  return out + __builtin_popcount(mask);
#elif SPINNEY_VECTOR_BYTES == 32
  const auto mask = static_cast<unsigned>(_mm256_movemask_ps(bits_as<__m256>(selected)));
  const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_bit_positions[mask]));
  store(out, _mm256_permutevar8x32_epi32(bits_as<__m256i>(values), order));
  return out + __builtin_popcount(mask);
#else
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 2 * lanes; ++i) {
    *out = values[i];
    out -= selected[i];
  }
  return out;
#endif
}
