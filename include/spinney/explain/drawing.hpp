#pragma once

// The order and the captions of a tree's nodes, for every kind of picture.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "spinney/explain/describe.hpp"

namespace spinney::detail {

/// A node or a leaf, where a drawing puts it.
struct Drawn {
  std::int32_t at;
  int depth;
  /// This is a place in the drawing's list.
  std::size_t parent;
  bool is_yes;
  bool is_open;
};

/// Parents come first, and "yes" before "no".
inline std::vector<Drawn> drawing_order(const Tree& tree, int max_depth) {
  check_option(max_depth >= 0, "max_depth", "at least 0", max_depth);
  std::vector<Drawn> order;
  std::vector<Drawn> waiting{{tree.root(), 0, 0, true, false}};
  while (!waiting.empty()) {
    Drawn& next = order.emplace_back(waiting.back());
    waiting.pop_back();
    next.is_open = !is_leaf(next.at) && (max_depth == 0 || next.depth < max_depth);
    if (!next.is_open) continue;
    waiting.push_back(
        {tree.node_at(next.at).right, next.depth + 1, order.size() - 1, false, false});
    waiting.push_back({tree.node_at(next.at).left, next.depth + 1, order.size() - 1, true, false});
  }
  return order;
}

inline std::string headline(const Forest& forest, const Tree& tree, const Drawn& drawn) {
  if (drawn.is_open) return node_text(forest, tree, tree.node_at(drawn.at));
  return concat(values_text(tree, drawn.at), is_leaf(drawn.at) ? "" : ", split further");
}

inline std::string footnote(const Tree& tree, const Drawn& drawn) {
  return concat(
      drawn.is_open ? concat("gain ", number_text(tree.node_at(drawn.at).gain), ", ") : "",
      cover_text(tree.as_leaf(drawn.at)));
}

}  // namespace spinney::detail
