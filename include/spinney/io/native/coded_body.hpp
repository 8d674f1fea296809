#pragma once

// The body of version 3: the head, the sections, the derived columns and the trees.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/io/native/coded_trees.hpp"
#include "spinney/io/native/sections.hpp"

namespace spinney::detail::native {

/// A key's halves are two category codes. The upper is stored as its rise from the last key's, and
/// so is the lower where the upper did not rise.
template <class Io, class Keys>
[[gnu::cold]] void transfer_keys(Io& io, Keys& keys, std::size_t column) {
  std::uint64_t upper = 0;
  std::uint64_t lower = 0;
  io.list(keys, [&](auto& key) {
    const std::uint64_t rise = io.whole({Part::key, 0, column}, (key >> 32) - upper, 2);
    if (rise != 0) lower = 0;
    upper += rise;
    lower += io.whole({Part::key, rise != 0 ? 1 : 2, column}, (key & 0xffffffff) - lower, 4);
    put(key, upper << 32 | lower);
  });
}

/// The columns of one cross have the same keys, so a column may name the earlier one that has its.
template <class Io, class Columns>
[[gnu::cold]] void transfer_derived(Io& io, Columns& columns) {
  std::size_t own = 0;
  double like = 1;
  io.list(columns, [&](auto& column) {
    io.text(column.name);
    io.fields(column.kind);
    io.list(column.sources, [&](auto& source) { put(source, io.whole(Part::source, source)); });
    io.list(column.numbers, [&](auto& number) {
      put(number, io.real({Part::derived_number, column.kind}, number, like));
    });
    std::uint64_t back = column.keys.empty() ? 0 : own;
    while (back > 0 && columns[own - back].keys != column.keys) --back;
    back = io.whole(Part::key, back);
    require_of_model(back <= own, "a derived column with the keys of no earlier one");
    if (back == 0) {
      transfer_keys(io, column.keys, own);
    } else {
      io.claim(columns[own - back].keys.size(), 1);
      if constexpr (!std::is_const_v<Columns>) column.keys = columns[own - back].keys;
    }
    ++own;
  });
}

/// The coder starts afresh, so that these bytes do not depend on the names and notes before them,
/// and `max_bytes` can count the two parts separately.
template <class Io, class ForestType>
void transfer_columns_and_trees(Io& io, ForestType& forest) {
  io.forget_chances();
  transfer_derived(io, forest.derived);
  TreeCoder(io, forest).transfer();
}

/// The forest's trees must be well formed.
[[gnu::cold]] inline std::string write_coded_body(const Forest& forest) {
  Coder<BitEncoder> io;
  transfer_head(io, forest);
  for_each_section(io, forest, [&](const std::string& name, bool is_needed, const auto& transfer) {
    if (!is_needed) return;
    io.text(name);
    transfer();
  });
  const std::string no_name;
  io.text(no_name);
  transfer_columns_and_trees(io, forest);
  return io.finish();
}

/// Returns whether the body ended with the forest.
[[gnu::cold]] inline bool read_coded_body(std::string_view bytes, Forest& forest) {
  Coder<BitDecoder> io(bytes);
  transfer_head(io, forest);
  SectionFinder finder;
  std::string name;
  for (io.text(name); !name.empty(); io.text(name))
    finder.read(name, [&](const auto& visit) { for_each_section(io, forest, visit); });
  transfer_columns_and_trees(io, forest);
  return io.at_end();
}

}  // namespace spinney::detail::native
