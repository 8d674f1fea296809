#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "spinney/explain/draw_tree.hpp"
#include "spinney/explain/drawing.hpp"

namespace spinney {
namespace detail {

inline std::size_t checked_tree(const Model& model, int tree) {
  if (tree >= 0 && tree < std::ssize(model.trees())) return to_size(tree);
  fail(ErrorCode::invalid_option, "there is no tree ", tree, ": the model has ",
       model.trees().size());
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

SPINNEY_INLINE std::string question_text(const Model& model, int tree_number, int node) {
  const Tree& tree = model.trees()[detail::checked_tree(model, tree_number)];
  if (node < 0 || node >= std::ssize(tree.nodes)) {
    detail::fail(ErrorCode::invalid_option, "there is no node ", node, ": the tree has ",
                 tree.nodes.size());
  }
  return detail::node_text(model.forest(), tree, tree.nodes[detail::to_size(node)]);
}

SPINNEY_INLINE std::string tree_text(const Model& model, int tree_number,
                                     const DrawOptions& options) {
  const std::size_t index = detail::checked_tree(model, tree_number);
  std::string text = detail::tree_title(model.forest(), index) + "\n";
  const Tree& tree = model.trees()[index];
  for (const detail::Drawn& drawn : detail::drawing_order(tree, options.max_depth)) {
    text.append(2 * static_cast<std::size_t>(drawn.depth), ' ');
    if (drawn.depth > 0) text += drawn.is_yes ? "yes: " : "no:  ";
    text += detail::concat(detail::headline(model.forest(), tree, drawn), "  (",
                           detail::footnote(tree, drawn), ")\n");
  }
  return text;
}

SPINNEY_INLINE std::string tree_dot(const Model& model, int tree_number,
                                    const DrawOptions& options) {
  using detail::concat, detail::dot_escaped;
  const std::size_t index = detail::checked_tree(model, tree_number);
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
               dot_escaped(detail::printable(detail::headline(model.forest(), tree, drawn), 1000)),
               "\\n", detail::footnote(tree, drawn), "\"",
               drawn.is_open ? "" : ", fillcolor=\"#e3edf9\"", "];\n");
    if (i == 0) continue;
    dot += concat("  n", drawn.parent, " -> n", i, " [label=", drawn.is_yes ? "yes" : "no", "];\n");
  }
  return dot + "}\n";
}

}  // namespace spinney
