#pragma once

// Derived columns as C tables, and the loop that does what `derive` does in model/derived.hpp.

#include <cstdint>
#include <span>
#include <vector>

#include "spinney/io/c/source.hpp"
#include "spinney/model/derived.hpp"

namespace spinney::detail::c {

inline constexpr std::string_view derive_code = R"(
/* Fills the columns that follow the features. */
static void $_derive(double* columns) {
  const uint16_t* sources = $_sources;
  const double* n = $_numbers;
  const int64_t* keys = $_keys;
  uint32_t d, s;
  for (d = 0; d != $_DERIVED; ++d) {
    const struct $_derivation* own = $_derivations + d;
    double x = own->sources == 0 ? 0 : columns[sources[0]];
    if (own->kind == 0) { /* standardised */
      x = x != x ? 0 : $_times((x < n[0] ? n[0] : n[1] < x ? n[1] : x) - n[2], n[3]);
    } else if (own->kind == 1) { /* linear */
      x = n[own->sources];
      for (s = 0; s < own->sources; ++s) x += $_times(n[s], columns[sources[s]]);
    } else if (own->kind == 2) { /* a ratio */
      x /= columns[sources[1]];
    } else if (own->kind == 6) { /* a ratio that takes -0 for 0 */
      x /= columns[sources[1]] + 0.0;
    } else if (own->kind == 4) { /* a product */
      x = $_times(x, columns[sources[1]]);
    } else if (own->kind == 5) { /* a sum */
      x += $_times(n[0], columns[sources[1]]);
    } else { /* looked up by category codes */
      int64_t key = 0;
      for (s = 0; s < own->sources; ++s) {
        x = columns[sources[s]];
        key = key << 32 | (x > -1 && x < $_NO_CATEGORY ? (int32_t)x : $_NO_CATEGORY);
      }
      s = $_count_below(keys, own->keys, key);
      x = n[s < own->keys && keys[s] == key ? s : own->keys];
    }
    columns[$_FEATURES + d] = x;
    sources += own->sources;
    n += own->numbers;
    keys += own->keys;
  }
}
)";

inline void write_derived(std::span<const DerivedColumn> derived, Source& out) {
  static_assert(max_columns_with_derived <= 0xffff);
  out.code("\n#define $_DERIVED ", derived.size(), "\n#define $_NO_CATEGORY ", no_category,
           "\nstruct $_derivation { uint32_t kind, sources, numbers, keys; };\n");
  DerivedColumn all;
  out.table("static const struct $_derivation $_derivations", derived,
            [&](const DerivedColumn& own) {
              all.sources.insert(all.sources.end(), own.sources.begin(), own.sources.end());
              all.numbers.insert(all.numbers.end(), own.numbers.begin(), own.numbers.end());
              all.keys.insert(all.keys.end(), own.keys.begin(), own.keys.end());
              return record(static_cast<int>(own.kind), own.sources.size(), own.numbers.size(),
                            own.keys.size());
            });
  out.table("static const uint16_t $_sources", all.sources);
  out.table("static const double $_numbers", all.numbers, number_literal);
  out.table("static const int64_t $_keys", all.keys);
  out.code(derive_code);
}

}  // namespace spinney::detail::c
