#pragma once

// Writes a model as one C99 file. `declarations` is that file's own manual.

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/io/c/derived.hpp"
#include "spinney/io/c/link.hpp"
#include "spinney/io/c/names.hpp"
#include "spinney/io/c/trees.hpp"

namespace spinney::detail::c {

inline constexpr std::string_view opening =
    R"(/* A model, written by spinney. This C99 file needs no library, heap or operating system, and any
   number of threads may call it. To use it as its own header, define $_DECLARATIONS_ONLY first. */

#ifndef $_DECLARED
#define $_DECLARED
)";

inline constexpr std::string_view declarations = R"(
#ifdef __cplusplus
extern "C" {
#endif

/* `row` has $_FEATURES values: numbers, category codes, or NaN for what is missing.
   `out` gets $_OUTPUTS values, which for a classifier are probabilities. */
void $_predict(const double* row, double* out);

/* The two halves of that. For a model that was trained with offsets, add the row's between them. */
void $_predict_raw(const double* row, double* scores);
void $_apply_link(double* scores);

/* The class that the predictions `out` choose, or -1 if the model is no classifier. */
long $_class_of(const double* out);

/* The value for a label, which must have the very bytes of the model's. An unknown one is missing. */
double $_category_code(long feature, const char* label);
double $_missing(void);

/* The place of a feature in a row, or -1. */
long $_feature_index(const char* name);

/* Each is a null pointer if the model has no such text. */
const char* $_feature_name(long feature);
const char* $_category_label(long feature, long code);
const char* $_class_label(long index);
const char* $_output_name(long output);

#ifdef __cplusplus
}
#endif
#endif

#ifndef $_DECLARATIONS_ONLY

#include <float.h>
#include <stdint.h>

#if DBL_MANT_DIG != 53 || FLT_EVAL_METHOD == 2
#error "this model needs 64-bit doubles that round at each step; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "this model needs NaN and exact rounding: compile it with -fno-fast-math"
#endif

#define $_EACH for (k = 0; k != $_OUTPUTS; ++k)
#define $_INFINITY_BITS 0x7ff0000000000000
union $_pun { double value; uint64_t bits; };

static uint64_t $_bits_of(double value) {
  union $_pun own;
  own.value = value;
  return own.bits;
}

static double $_from_bits(uint64_t bits) {
  union $_pun own;
  own.bits = bits;
  return own.value;
}

double $_missing(void) { return $_from_bits(0x7ff8000000000000); }
)";

inline void write_predict(const Forest& forest, Source& out) {
  // The first trees include the start scores.
  out.code("\n");
  out.table("static const double $_start",
            forest.trees.empty() ? forest.start_scores : std::vector<double>(forest.outputs()),
            number_literal);
  out.code("\n/* A volatile store keeps a loop from becoming a call of memcpy or memset. */\n",
           "void $_predict_raw(const double* row, double* scores) {\n  uint32_t k;\n");
  if (const std::size_t lines = forest.schema.features.size() / 8;
      lines > 8 && lines <= 4 * forest.trees.size()) {
    out.code(
        "  /* A wide row comes from memory sooner in its own order than in that of the trees. */\n",
        "  for (k = 0; k < $_FEATURES; k += 8) (void)((const volatile double*)row)[k];\n");
  }
  if (!forest.derived.empty()) {
    out.code("  double columns[$_FEATURES + $_DERIVED];\n",
             "  for (k = 0; k != $_FEATURES; ++k) ((volatile double*)columns)[k] = row[k];\n",
             "  $_derive(columns);\n  row = columns;\n");
  }
  out.code("  $_EACH ((volatile double*)scores)[k] = $_start[k];\n  $_sum_trees(row, scores);\n}\n",
           "\nvoid $_predict(const double* row, double* out) {\n",
           "  $_predict_raw(row, out);\n  $_apply_link(out);\n}\n",
           "\nlong $_class_of(const double* out) {\n");
  if (forest.classes() == 0) {
    out.code("  (void)out;\n  return -1;\n}\n");
  } else if (forest.outputs() == 1) {
    out.code("  return out[0] > ", number_literal(forest.class_threshold), ";\n}\n");
  } else {
    out.code("  uint32_t k, best = 0;\n  $_EACH best = out[k] > out[best] ? k : best;\n",
             "  return (long)best;\n}\n");
  }
}

inline std::string write(const Forest& forest, std::span<const std::string> output_names,
                         std::string_view prefix) {
  Source out(prefix);
  out.code(opening, "#define $_FEATURES ", forest.schema.features.size(), "\n#define $_OUTPUTS ",
           forest.outputs(), "\n#define $_CLASSES ", forest.classes(), "\n", declarations,
           times_code, count_below_code);
  TreeTables(forest).write(out);
  if (!forest.derived.empty()) write_derived(forest.derived, out);
  write_link(forest, out);
  write_predict(forest, out);
  write_names(forest.schema, output_names, out);
  out.code("\n#endif\n");
  return std::move(out).take();
}

}  // namespace spinney::detail::c
