#pragma once

// One tree as text, and as Graphviz DOT.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/explain/describe.hpp"
#include "spinney/model.hpp"

namespace spinney {

struct DrawOptions {
  /// Deeper nodes are drawn as the leaves that they would have been; 0 for no limit.
  int max_depth = 0;
};

namespace detail {

/// A node or a leaf, where a drawing puts it.
struct Drawn {
  std::int32_t at;
  int depth;
  /// In the drawing's list.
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
    waiting.push_back({tree.nodes[next.at].right, next.depth + 1, order.size() - 1, false, false});
    waiting.push_back({tree.nodes[next.at].left, next.depth + 1, order.size() - 1, true, false});
  }
  return order;
}

inline std::string headline(const Schema& schema, const Tree& tree, const Drawn& drawn) {
  if (drawn.is_open) return question_text(schema, tree, drawn.at);
  return concat("value ", number_text(tree.as_leaf(drawn.at).value, 6),
                is_leaf(drawn.at) ? "" : ", split further");
}

inline std::string footnote(const Tree& tree, const Drawn& drawn) {
  return concat(drawn.is_open ? "gain " + number_text(tree.nodes[drawn.at].gain) + ", " : "",
                cover_text(tree.as_leaf(drawn.at)));
}

/// Within quotes, Graphviz gives meaning to backslashes and to HTML's entities.
inline std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return escaped;
}

}  // namespace detail

/// A line for each node and leaf, indented by depth.
inline std::string tree_text(const Model& model, std::size_t index,
                             const DrawOptions& options = {}) {
  std::string text = detail::tree_title(model.forest(), index) + "\n";
  const Tree& tree = model.trees()[index];
  for (const detail::Drawn& drawn : detail::drawing_order(tree, options.max_depth)) {
    text.append(2 * static_cast<std::size_t>(drawn.depth), ' ');
    if (drawn.depth > 0) text += drawn.is_yes ? "yes: " : "no:  ";
    text += detail::concat(detail::headline(model.schema(), tree, drawn), "  (",
                           detail::footnote(tree, drawn), ")\n");
  }
  return text;
}

/// For `dot -Tsvg`.
inline std::string tree_dot(const Model& model, std::size_t index,
                            const DrawOptions& options = {}) {
  using detail::concat, detail::dot_escaped;
  std::string dot = concat(
      "digraph tree {\n  label=\"", dot_escaped(detail::tree_title(model.forest(), index)),
      "\";\n  labelloc=t;\n  ordering=out;\n  fontname=Helvetica;\n  edge [fontname=Helvetica];\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];\n");
  const Tree& tree = model.trees()[index];
  const std::vector<detail::Drawn> order = detail::drawing_order(tree, options.max_depth);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const detail::Drawn& drawn = order[i];
    dot +=
        concat("  n", i, " [label=\"",
               dot_escaped(detail::printable(detail::headline(model.schema(), tree, drawn), 1000)),
               "\\n", detail::footnote(tree, drawn), "\"",
               drawn.is_open ? "" : ", fillcolor=\"#e3edf9\"", "];\n");
    if (i == 0) continue;
    dot += concat("  n", drawn.parent, " -> n", i, " [label=", drawn.is_yes ? "yes" : "no", "];\n");
  }
  return dot + "}\n";
}

}  // namespace spinney
