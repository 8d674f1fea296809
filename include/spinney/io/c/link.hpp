#pragma once

// `finish_scores` in C. The mathematics repeats base/math step for step, and so has its bits.

#include <string_view>

#include "spinney/io/c/source.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::c {

inline constexpr std::string_view times_code = R"(
/* A product that the compiler cannot fuse with a sum, which would round it differently. */
static double $_times(double a, double b) {
  volatile double product = a * b;
  return product;
}
)";

inline constexpr std::string_view exp_fraction_code = R"(
/* e^x is the result over `*bottom`. With x = k ln 2 + r, it is 2^k times Pade's fraction for e^r. */
static double $_exp_fraction(double x, double* bottom) {
  const double shifted = $_times(x, 0x1.71547652b82fep0) + 0x1.8p52;
  const double k = shifted - 0x1.8p52;
  const double r = x - $_times(k, 0x1.62e42feep-1) - $_times(k, 0x1.a39ef35793c76p-33);
  const double r2 = $_times(r, r), r4 = $_times(r2, r2);
  const double p = $_times(r2, 5.0 / 44) + 1 + $_times(r4, $_times(r2, 1.0 / 665280) + 1.0 / 792);
  const double q = $_times(r, $_times(r2, 1.0 / 66) + 0.5 + $_times(r4, 1.0 / 15840));
  *bottom = p - q;
  return $_times(p + q, $_from_bits(($_bits_of(shifted) + 1023) << 52));
}
)";

inline constexpr std::string_view exp_code = R"(
static double $_exp(double x) {
  double bottom;
  const double top = $_exp_fraction(x, &bottom);
  return x > 709 ? $_from_bits($_INFINITY_BITS) : x < -700 ? 0 : top / bottom;
}
)";

inline constexpr std::string_view sigmoid_code = R"(
static double $_sigmoid(double x) {
  double bottom;
  const double top = $_exp_fraction(x < -700 ? 700 : x > 700 ? -700 : -x, &bottom);
  return bottom / (bottom + top);
}
)";

inline constexpr std::string_view softplus_code = R"(
/* ln(1 + e^x). The logarithm is of 2^k m, by its series in s = (m - 1) / (m + 1). */
static double $_softplus(double x) {
  const double whole = 1 + $_exp(x < 0 ? x : -x);
  const double k = whole > 0x1.6a09e667f3bcdp0 ? 1 : 0;
  const double m = $_times(whole, k == 1 ? 0.5 : 1);
  const double f = m - 1, s = f / (m + 1), s2 = $_times(s, s);
  double series = 0;
  int power;
  for (power = 23; power >= 3; power -= 2) series = $_times(series + 2.0 / power, s2);
  series = f - $_times(s, f - series) + $_times(k, 0x1.a39ef35793c76p-33);
  return (x < 0 ? 0 : x) + ($_times(k, 0x1.62e42feep-1) + series);
}
)";

inline constexpr std::string_view softmax_steps = R"(  {
    double top = s[0], total = 0;
    $_EACH top = s[k] > top ? s[k] : top;
    $_EACH total += s[k] = $_exp(s[k] - top);
    total = 1 / total;
    $_EACH s[k] = $_times(s[k], total);
  }
)";

inline constexpr std::string_view sort_steps = R"(  $_EACH {
    const double own = s[k];
    uint32_t j = k;
    for (; j > 0 && own < s[j - 1]; --j) s[j] = s[j - 1];
    s[j] = own;
  }
)";

/// What a link does to the scores `s`, and the functions that it calls beside `$_times`.
struct LinkCode {
  std::string_view steps = {};
  std::string functions = {};
};

inline LinkCode code_of(Link link) {
  const std::string exp = concat(exp_fraction_code, exp_code);
  switch (link) {
    case Link::identity:
      break;
    case Link::sigmoid:
    case Link::one_against_all:
      return {"  $_EACH s[k] = $_sigmoid(s[k]);\n", concat(exp_fraction_code, sigmoid_code)};
    case Link::softmax:
      return {softmax_steps, exp};
    case Link::exp:
      return {"  $_EACH s[k] = $_exp(s[k]);\n", exp};
    case Link::signed_square:
      return {"  $_EACH s[k] = $_times(s[k], s[k] < 0 ? -s[k] : s[k]);\n"};
    case Link::softplus:
      return {"  $_EACH s[k] = $_softplus(s[k]);\n", concat(exp, softplus_code)};
    case Link::step:
      return {"  $_EACH s[k] = s[k] > 0 ? 1 : 0;\n"};
    case Link::sorted:
      return {sort_steps};
    case Link::rising:
      static_assert(least_rise == 1e-6);
      return {"  $_EACH if (k > 0) s[k] = s[k - 1] + ($_softplus(s[k]) + 1e-6);\n",
              concat(exp, softplus_code)};
    case Link::mean_and_variance:
      return {"  $_EACH if (k > 0) s[k] = $_exp($_times(2, s[k]));\n", exp};
  }
  return {};
}

inline void write_link(const Forest& forest, Source& out) {
  const auto [steps, functions] = code_of(forest.link);
  out.code(functions, "\nvoid $_apply_link(double* s) {\n  uint32_t k;\n");
  if (forest.averaged && forest.rounds() > 0) out.code("  $_EACH s[k] /= ", forest.rounds(), ";\n");
  out.code("  $_EACH s[k] = $_times(", number_literal(forest.link_scale), ", s[k]);\n", steps);
  if (forest.interval) {
    const std::string margin = number_literal(forest.interval->margin);
    out.code("  {\n    const double lower = s[0] - ", margin, ", upper = s[2] + ", margin, ";\n",
             "    s[0] = s[1];\n    s[1] = lower < s[0] ? lower : s[0];\n",
             "    s[2] = s[0] < upper ? upper : s[0];\n  }\n");
  }
  if (forest.floor) {
    const std::string floor = number_literal(*forest.floor);
    out.code("  $_EACH s[k] = s[k] < ", floor, " ? ", floor, " : s[k];\n");
  }
  out.code("}\n");
}

}  // namespace spinney::detail::c
