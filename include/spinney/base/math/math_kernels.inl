// exp, sigmoid and softmax from +, -, * and / alone, which round alike on every CPU.

struct Fraction {
  Doubles top;
  Doubles bottom;
};

/// e^x as a fraction, for x from -708 to 709. With x = k ln 2 + r and |r| <= ln(2)/2,
/// e^x = 2^k e^r, and e^r = (P + Q)/(P - Q) by Pade's approximant of degree 6, with P even and Q
/// odd.
[[gnu::always_inline]] inline Fraction exp_fraction(Doubles x) {
  constexpr double to_integer = 0x1.8p52;  // adding it leaves round(.) in the low bits
  const Doubles shifted = rounded(rounded(x * 0x1.71547652b82fep0) + to_integer);
  const Doubles k = rounded(shifted - to_integer);
  const Doubles r = rounded(rounded(x - rounded(k * ln2_high)) - rounded(k * ln2_low));
  const Doubles r2 = rounded(r * r);
  const Doubles r4 = rounded(r2 * r2);
  const Doubles p = rounded(rounded(rounded(r2 * (5.0 / 44)) + 1.0) +
                            rounded(r4 * rounded(rounded(r2 * (1.0 / 665280)) + 1.0 / 792)));
  const Doubles q =
      rounded(r * rounded(rounded(rounded(r2 * (1.0 / 66)) + 0.5) + rounded(r4 * (1.0 / 15840))));
  const auto power = bits_as<Doubles>((bits_as<Uint64s>(shifted) + 1023) << 52);
  return {rounded(rounded(p + q) * power), rounded(p - q)};
}

/// e^x within 4 ulp for x <= 709, and 0 below -700.
[[gnu::always_inline]] inline Doubles exp_lanes(Doubles x) {
  const Fraction e = exp_fraction(x);
  const Doubles result = rounded(e.top / e.bottom);
  return x < -700.0 ? Doubles{} : result;
}

/// 1 / (1 + e^-x), with x held within +-700.
[[gnu::always_inline]] inline Doubles sigmoid_lanes(Doubles x) {
  const Doubles limit = rounded(Doubles{} + 700.0);
  const Fraction e = exp_fraction(greater_of(-limit, lesser_of(limit, -x)));
  return e.bottom / rounded(e.bottom + e.top);
}

/// `rows` is a multiple of `lanes`, here and below.
inline void sigmoid_rows(const double* scores, std::size_t rows, double* out) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    store(out + i, sigmoid_lanes(load<Doubles>(scores + i)));
  }
}

inline void exp_rows(const double* scores, std::size_t rows, double* out) {
  const Doubles limit = rounded(Doubles{} + 709.0);
  const auto infinity = bits_as<Doubles>(Uint64s{} + (0x7ffULL << 52));
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto x = load<Doubles>(scores + i);
    store(out + i, x > limit ? infinity : exp_lanes(x));
  }
}

/// Class k of row i is at scores[k * score_stride + i] and out[k * out_stride + i].
inline void softmax_rows(const double* scores, std::size_t score_stride, std::size_t classes,
                         std::size_t rows, double* out, std::size_t out_stride) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    auto top = load<Doubles>(scores + i);
    for (std::size_t k = 1; k < classes; ++k) {
      __builtin_prefetch(scores + k * score_stride + i + 16);
      top = greater_of(top, load<Doubles>(scores + k * score_stride + i));
    }
    Doubles total{};
    for (std::size_t k = 0; k < classes; ++k) {
      const Doubles term = exp_lanes(rounded(load<Doubles>(scores + k * score_stride + i) - top));
      store(out + k * out_stride + i, term);
      total = rounded(total + term);
    }
    const Doubles scale = rounded(1.0 / total);
    for (std::size_t k = 0; k < classes; ++k) {
      store(out + k * out_stride + i, load<Doubles>(out + k * out_stride + i) * scale);
    }
  }
}
