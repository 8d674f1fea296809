#pragma once

// The body of versions 1 and 2, in fields of fixed width. They are read, and never written.

#include <cstdint>
#include <string>
#include <string_view>

#include "spinney/base/bytes.hpp"
#include "spinney/io/native/sections.hpp"

namespace spinney::detail::native {

[[gnu::cold]] inline void read_fixed_tree(ByteReader& io, Tree& tree) {
  const auto number = [&](std::int32_t& value) { io.fields(value); };
  const auto leaf = [&](Leaf& l) { io.fields(l.value, l.hessian, l.rows); };
  io.list(tree.nodes, [&](Node& n) {
    io.fields(n.feature, n.left, n.right, n.categorical, n.missing, n.missing_left, n.float_codes,
              n.threshold, n.first_category, n.category_count, n.gain);
    leaf(n.unsplit);
  });
  io.list(tree.leaves, leaf);
  io.list(tree.categories, number);
  io.list(tree.leaf_ids, number);
}

[[gnu::cold]] inline void read_fixed_sections(ByteReader& body, Forest& forest) {
  std::uint32_t count = 0;
  body.fields(count);
  SectionFinder finder;
  std::string name;
  std::string bytes;
  for (; count > 0; --count) {
    body.text(name);
    body.text(bytes);
    ByteReader io(bytes);
    const auto number = [&](auto& value) { io.fields(value); };
    finder.read(name, [&](const auto& visit) {
      for_each_section(io, forest, visit);
      visit("vector_leaves", true, [&] {
        for (Tree& tree : forest.trees) io.list(tree.values, number);
      });
      visit("derived", true, [&] {
        io.list(forest.derived, [&](DerivedColumn& column) {
          io.text(column.name);
          io.fields(column.kind);
          io.list(column.sources, number);
          io.list(column.numbers, number);
          io.list(column.keys, number);
        });
      });
    });
    if (!io.at_end()) SectionFinder::refuse(name, " has bytes after its end");
  }
}

/// Returns whether the body ended with the forest.
[[gnu::cold]] inline bool read_fixed_body(std::string_view bytes, bool has_sections,
                                          Forest& forest) {
  ByteReader body(bytes);
  transfer_head(body, forest);
  body.list(forest.trees, [&](Tree& tree) { read_fixed_tree(body, tree); });
  if (has_sections) read_fixed_sections(body, forest);
  return body.at_end();
}

}  // namespace spinney::detail::native
