#pragma once

// One tree as text, and as Graphviz DOT.

#include <string>

#include "spinney/model.hpp"

namespace spinney {

struct DrawOptions {
  /// Deeper nodes are drawn as the leaves that they would have been; 0 for no limit.
  int max_depth = 0;
};

/// The question that sends a row left at a node, such as "Sex is female".
std::string question_text(const Model& model, int tree_number, int node);

/// A line for each node and leaf, indented by depth.
std::string tree_text(const Model& model, int tree_number, const DrawOptions& options = {});

/// The result is input for `dot -Tsvg`.
std::string tree_dot(const Model& model, int tree_number, const DrawOptions& options = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/draw_tree.ipp"
#endif
