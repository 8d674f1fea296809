// exp, sigmoid and softmax from +, -, * and / alone, which round alike on every CPU.

/// e^x within 2 ulp; 0 below -708 and infinite above 709.
/// With x = k ln 2 + r and |r| <= ln(2)/2, e^x = 2^k e^r, and e^r is its Taylor series to r^13.
[[gnu::always_inline]] inline Doubles exp_lanes(Doubles x) {
  constexpr double to_integer = 0x1.8p52;  // adding it leaves round(.) in the low bits
  constexpr double ln2_high = 0x1.62e42feep-1;  // 32 bits, so k * ln2_high is exact
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  const Doubles shifted = rounded(rounded(x * 0x1.71547652b82fep0) + to_integer);
  const Doubles k = rounded(shifted - to_integer);
  const Doubles r = rounded(rounded(x - rounded(k * ln2_high)) - rounded(k * ln2_low));

  // Even and odd terms form two short chains instead of one long one.
  const Doubles r2 = rounded(r * r);
  Doubles even = rounded(r2 * (1.0 / 479001600)) + 1.0 / 3628800;
  Doubles odd = rounded(r2 * (1.0 / 6227020800)) + 1.0 / 39916800;
  even = rounded(even * r2) + 1.0 / 40320;
  odd = rounded(odd * r2) + 1.0 / 362880;
  even = rounded(even * r2) + 1.0 / 720;
  odd = rounded(odd * r2) + 1.0 / 5040;
  even = rounded(even * r2) + 1.0 / 24;
  odd = rounded(odd * r2) + 1.0 / 120;
  even = rounded(even * r2) + 1.0 / 2;
  odd = rounded(odd * r2) + 1.0 / 6;
  const Doubles tail = rounded(rounded(rounded(even) + rounded(odd * r)) * r2);
  const Doubles series = rounded(tail + r) + 1.0;

  const auto power = bits_as<Doubles>((bits_as<Uint64s>(shifted) + 1023) << 52);
  const Doubles result = x < -708.0 ? Doubles{} : rounded(series * power);
  return x > 709.0 ? Doubles{} + std::numeric_limits<double>::infinity() : result;
}

[[gnu::always_inline]] inline Doubles sigmoid_lanes(Doubles x) {
  return 1.0 / (1.0 + exp_lanes(lesser_of(Doubles{} + 700.0, -x)));
}

/// `rows` is a multiple of `lanes`, here and below.
inline void sigmoid_rows(const double* scores, std::size_t rows, double* out) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    store(out + i, sigmoid_lanes(load<Doubles>(scores + i)));
  }
}

/// Class k of row i is at scores[k * score_stride + i] and out[k * out_stride + i].
inline void softmax_rows(const double* scores, std::size_t score_stride, std::size_t classes,
                         std::size_t rows, double* out, std::size_t out_stride) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    auto top = load<Doubles>(scores + i);
    for (std::size_t k = 1; k < classes; ++k) {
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
