#pragma once

// The report's drawings of the first trees.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/draw_tree.hpp"
#include "spinney/explain/drawing.hpp"
#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

inline constexpr double box_width = 134;
inline constexpr double box_height = 54;

/// Returns the node's value that lies furthest from the root's.
struct Change {
  std::size_t column = 0;
  double size = 0;

  Change(const Tree& tree, std::int32_t at) {
    for (std::size_t j = 0; j < tree.width(); ++j) {
      const double own = tree.values_at(at)[j] - tree.values_at(tree.root())[j];
      if (std::abs(own) <= std::abs(size)) continue;
      column = j;
      size = own;
    }
  }
};

/// A change of `greatest` gets the deepest shade.
inline Html tree_box(const Forest& forest, std::size_t index, const Drawn& drawn, double x,
                     double y, double greatest) {
  const Tree& tree = forest.trees[index];
  const auto rectangle = [&](const Html& attributes) {
    return html("<rect x=", x - box_width / 2, " y=", y, " width=", box_width,
                " height=", box_height, " rx=7 ", attributes, " />");
  };
  Html box =
      html("<g><title>", headline(forest, tree, drawn), "</title>", rectangle(html("class=box")));
  if (drawn.is_open) {
    const Node& node = tree.node_at(drawn.at);
    box += label(x, y + 17, printable(feature_text(forest, node.feature), 17), "mid strong");
    box += label(x, y + 32, printable(condition_text(forest, tree, node), 20));
    box += label(x, y + 47, concat("gain ", amount_text(node.gain)), "mid dim");
  } else {
    const Change change(tree, drawn.at);
    const double shade = change.size / greatest;
    const std::string output =
        printable(output_text(forest, forest.output_of(index) + change.column), 9);
    box += rectangle(
        html("class=", shade < 0 ? "down" : "up", " opacity=", 40 * std::abs(shade), "%"));
    box += label(x, y + 17,
                 concat(tree.width() > 1 ? output + ": " : "",
                        number_text(tree.values_at(drawn.at)[change.column])),
                 "mid strong");
    box += label(x, y + 32, cover_text(tree.as_leaf(drawn.at)));
    box += label(x, y + 47, is_leaf(drawn.at) ? "leaf" : "split further", "mid dim");
  }
  return html(box, "</g>");
}

/// The first three levels. Ends stand side by side, and a node midway above its children.
inline Html tree_picture(const Forest& forest, std::size_t index) {
  const Tree& tree = forest.trees[index];
  const std::vector<Drawn> order = drawing_order(tree, 3);

  const auto y_of = [](const Drawn& drawn) { return 2 + 92.0 * drawn.depth; };
  std::vector<double> x(order.size());
  double width = 0;
  double height = 0;
  double greatest = 1e-300;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i].is_open) continue;
    x[i] = width + box_width / 2 + 4;
    width += box_width + 8;
    height = std::max(height, y_of(order[i]) + box_height + 2);
    greatest = std::max(greatest, std::abs(Change(tree, order[i].at).size));
  }
  for (std::size_t i = order.size() - 1; i > 0; --i) x[order[i].parent] += x[i] / 2;

  const double margin = std::max(0.0, 860 - width) / 2;
  Html content;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Drawn& drawn = order[i];
    const double y = y_of(drawn);
    content += tree_box(forest, index, drawn, margin + x[i], y, greatest);
    if (i == 0) continue;
    content += html("<path class=zero d='M", margin + x[drawn.parent], " ", y - 38, "v16H",
                    margin + x[i], "v22'/>",
                    label(margin + x[i] + (drawn.is_yes ? -5 : 5), y - 7,
                          drawn.is_yes ? "yes" : "no", drawn.is_yes ? "end dim" : "dim"));
  }
  return html("<div class=scroll>",
              svg(width + 2 * margin, height, tree_title(forest, index), content), "</div>");
}

inline Html first_trees(const Subject& s) {
  const Forest& forest = s.forest();
  const std::size_t wanted = std::clamp<std::size_t>(forest.trees_per_round(), 6, most_classes);
  const bool one_for_each = forest.places.empty() && forest.parallel_trees == 1;
  std::vector<Tab> all;
  for (std::size_t t = 0; t < std::min(wanted, forest.trees.size()); ++t) {
    const std::string title = tree_title(forest, t);
    all.push_back(
        {one_for_each && wanted > 6 ? output_text(forest, t) : title,
         html(figure(title, tree_picture(forest, t)),
              "<details><summary>As text, to depth 10</summary><pre>",
              tree_text(s.model, static_cast<int>(t), {.max_depth = 10}), "</pre></details>")});
  }
  if (all.empty()) return {};
  return html(note(concat("Blue ends score above the root, and red ones below. An output's first "
                          "tree includes its start score.",
                          forest.has_vector_leaves()
                              ? " An end with several values shows the one that moves most."
                              : "")),
              tabs("tree", all));
}

}  // namespace spinney::detail::report
