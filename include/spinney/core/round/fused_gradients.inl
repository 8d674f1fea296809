// See fused_gradients.hpp. A vector of floats holds the rows of two vectors of doubles.

struct WideRows {
  Doubles low;
  Doubles high;
};

[[gnu::always_inline]] inline WideRows rows_at(const double* values) {
  return {load<Doubles>(values), load<Doubles>(values + lanes)};
}

/// For the caller's arrays, which have no padding.
[[gnu::always_inline]] inline WideRows rows_at(const double* values, std::size_t count) {
  if (count >= 2 * lanes) return rows_at(values);
  std::array<double, 2 * lanes> padded{};
  std::copy_n(values, count, padded.data());
  return rows_at(padded.data());
}

template <std::size_t... lane>
[[gnu::always_inline]] inline Floats narrow(Doubles low, Doubles high,
                                            std::index_sequence<lane...> /*all*/) {
  return rounded(__builtin_shufflevector(__builtin_convertvector(low, HalfFloats),
                                         __builtin_convertvector(high, HalfFloats), lane...));
}

[[gnu::always_inline]] inline Floats narrow(Doubles low, Doubles high) {
  return narrow(low, high, std::make_index_sequence<2 * lanes>{});
}

template <std::size_t... lane>
[[gnu::always_inline]] inline void store_pairs(RowGradient* out, Floats g, Floats h,
                                               std::index_sequence<lane...> /*all*/) {
  store(out, __builtin_shufflevector(g, h, (lane / 2 + lane % 2 * 2 * lanes)...));
  store(out + lanes, __builtin_shufflevector(g, h, (lanes + lane / 2 + lane % 2 * 2 * lanes)...));
}

[[gnu::always_inline]] inline void store_pairs(RowGradient* out, Floats g, Floats h) {
  store_pairs(out, g, h, std::make_index_sequence<2 * lanes>{});
}

/// e^x for x <= 0, but at least 2^-100. With x / ln 2 = k + f and |f| <= 1/2, e^x = 2^k 2^f, and
/// 2^f is Taylor's series, whose terms are (f ln 2)^n / n!.
[[gnu::always_inline]] inline Floats exp_of_negative(Floats x) {
  constexpr float to_integer = 0x1.8p23F;  // adding it leaves round(.) in the low bits
  const Floats t = greater_of(rounded(Floats{} - 100), rounded(x * std::numbers::log2e_v<float>));
  const Floats shifted = rounded(t + to_integer);
  const Floats f = rounded(t - rounded(shifted - to_integer));
  Floats sum = Floats{} + 1.5403530e-4F;
#pragma GCC unroll 6
  for (const float term :
       {1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F, 0.24022651F, 0.69314718F, 1.0F})
    sum = rounded(rounded(sum * f) + term);
  return rounded(sum * bits_as<Floats>((bits_as<Uint32s>(shifted) + 127) << 23));
}

/// The lesser of p and 1 - p is computed by itself, so that it keeps its digits.
[[gnu::always_inline]] inline void sigmoid_gradients(Floats score, Floats label, Floats weight,
                                                     RowGradient* out) {
  const Floats odds = exp_of_negative(lesser_of(score, -score));
  const Floats greater = rounded(1 / rounded(1 + odds));
  const Floats lesser = rounded(odds * greater);
  const Floats margin = label > 0 ? score : -score;
  const Floats miss = rounded((margin > 0 ? lesser : greater) * weight);
  store_pairs(out, label > 0 ? -miss : miss, rounded(greater * lesser) * weight);
}

[[gnu::always_inline]] inline void softmax_gradients(const FusedChunk& chunk, std::size_t row,
                                                     Floats label, Floats weight) {
  const double* scores = chunk.scores + row;
  WideRows top = rows_at(scores);
  for (std::size_t k = 0; k < chunk.outputs; ++k) {
    __builtin_prefetch(scores + k * chunk.stride + 32);
    __builtin_prefetch(scores + k * chunk.stride + 40);
    const WideRows own = rows_at(scores + k * chunk.stride);
    top = {greater_of(top.low, own.low), greater_of(top.high, own.high)};
  }
  Floats total{};
  for (std::size_t k = 0; k < chunk.outputs; ++k) {
    __builtin_prefetch(chunk.out + k * chunk.stride + row + 16, 1);
    __builtin_prefetch(chunk.out + k * chunk.stride + row + 24, 1);
    const WideRows own = rows_at(scores + k * chunk.stride);
    const Floats term = exp_of_negative(narrow(own.low - top.low, own.high - top.high));
    store(chunk.scratch + k * lanes, term);
    total = rounded(total + term);
  }
  const Floats scale = rounded(1 / total);
  const auto classes = static_cast<float>(chunk.outputs);
  const Floats hessian_weight = rounded(weight * rounded(classes / (classes - 1)));
  for (std::size_t k = 0; k < chunk.outputs; ++k) {
    const Floats p = rounded(load<Floats>(chunk.scratch + k * lanes) * scale);
    const Floats rest = rounded(1 - p);
    store_pairs(chunk.out + k * chunk.stride + row,
                (label == static_cast<float>(k) ? -rest : p) * weight,
                rounded(p * rest) * hessian_weight);
  }
}

inline void fused_gradients(const FusedChunk chunk) {
  for (std::size_t row = 0; row < chunk.rows; row += 2 * lanes) {
    const WideRows y = rows_at(chunk.labels + row, chunk.rows - row);
    const WideRows w = chunk.weights == nullptr ? WideRows{Doubles{} + 1, Doubles{} + 1}
                                                : rows_at(chunk.weights + row, chunk.rows - row);
    const WideRows score = rows_at(chunk.scores + row);
    const Floats weight = narrow(w.low, w.high);
    if (chunk.link == Link::identity) {
      const Floats g =
          narrow(rounded(score.low - y.low) * w.low, rounded(score.high - y.high) * w.high);
      store_pairs(chunk.out + row, g, weight);
    } else if (chunk.link == Link::sigmoid) {
      sigmoid_gradients(narrow(score.low, score.high), narrow(y.low, y.high), weight,
                        chunk.out + row);
    } else {
      softmax_gradients(chunk, row, narrow(y.low, y.high), weight);
    }
  }
}
