// Vectors of one instruction set. Operators act lane by lane, and a scalar stands for all lanes.

inline constexpr std::size_t lanes = SPINNEY_VECTOR_BYTES / sizeof(double);

using Doubles [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = double;
using Int64s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::int64_t;
using Uint64s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint64_t;
using Floats [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = float;
using Int32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::int32_t;
using Uint32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint32_t;
using Bytes [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::uint8_t;
using SignedBytes [[gnu::vector_size(SPINNEY_VECTOR_BYTES)]] = std::int8_t;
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

/// {0, 1, 2, ...}
template <class Vector>
[[gnu::always_inline]] inline Vector lane_numbers() {
  Vector numbers{};
#pragma GCC unroll 16
  for (unsigned i = 0; i < sizeof numbers / sizeof numbers[0]; ++i) numbers[i] = i;
  return numbers;
}
