#pragma once

// A forest as C tables, and the loop that walks them.
//
// The file first turns each column that the trees use into a bin: the number of that column's
// edges that lie below the value. Thresholds are edges, and so are the two ends of the values that
// give each category code. So the walk sees only small whole numbers, a node takes 4 to 8 bytes,
// and the rules of `Tree::goes_left` are applied here, once, and not again in C.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/io/c/source.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::c {

inline constexpr std::string_view count_below_code = R"(
/* How many of `size` rising keys are below `key`, with no branch on the key. */
static uint32_t $_count_below(const int64_t* keys, uint32_t size, int64_t key) {
  uint32_t first = 0;
  if (size == 0) return 0;
  for (; size > 1; size -= size / 2)
    first += size / 2 & (0u - (uint32_t)(keys[first + size / 2 - 1] < key));
  return first + (keys[first] < key);
}
)";

inline constexpr std::string_view sum_trees_code = R"(
/* An axis has two slots. A missing value is the lowest bin in the first, and the highest in the second. */
static void $_find_bins(const double* columns, $_bin* bins) {
  const int64_t* edges = $_edges;
  const struct $_axis* axis;
  for (axis = $_axes; axis != $_axes + $_AXES; edges += axis++->edges) {
    const uint64_t bits = $_bits_of(columns[axis->column]);
    const int64_t size = (int64_t)(bits << 1 >> 1), sign = -(int64_t)(bits >> 63);
    const uint32_t bin = $_count_below(edges, axis->edges, (size ^ sign) - sign);
    const uint32_t is_missing = (size > $_INFINITY_BITS) | (axis->zero_is_missing & (size <= $_ZERO_BITS));
    *bins++ = ($_bin)(bin & (is_missing - 1));
    *bins++ = ($_bin)(is_missing ? axis->edges + 1u : bin);
  }
}

/* The trees go down a level at a time, in groups, so that no step waits for another or branches. */
static void $_sum_trees(const double* columns, double* sums) {
  $_bin bins[2 * $_AXES + 1];
  const struct $_node* roots[64];
  int32_t at[64];
  uint32_t walking[64];
  const struct $_node* nodes = $_nodes;
  const double* values = $_values;
  const struct $_tree* trees = $_trees;
  uint32_t left, group, i, k;
  $_find_bins(columns, bins);
  for (left = $_TREES; left != 0; left -= group, trees += group) {
    uint32_t count = 0;
    group = left < 64 ? left : 64;
    for (i = 0; i < group; nodes += trees[i++].splits) {
      roots[i] = nodes;
      ((volatile int32_t*)at)[i] = trees[i].splits == 0 ? -1 : 0; /* never a call of memset */
      walking[count] = i;
      count += trees[i].splits != 0;
    }
    while (count != 0) {
      uint32_t kept = 0;
      for (i = 0; i < count; ++i) {
        const uint32_t tree = walking[i];
        const struct $_node* node = roots[tree] + at[tree];
        const int32_t next = node->children[$_goes_right(node, bins[node->slot])];
        at[tree] = next;
        walking[kept] = tree;
        kept += next >= 0;
      }
      count = kept;
    }
    for (i = 0; i < group; ++i) {
      const uint32_t width = $_WIDTH(trees[i]);
      const double* leaf = values + (uint32_t)(-1 - at[i]) * width;
      for (k = 0; k < width; ++k) sums[$_OUTPUT(trees[i]) + k] += leaf[k];
      values += (trees[i].splits + (uint32_t)1) * width;
    }
  }
}
)";

inline constexpr std::string_view list_test_code = R"(  if (node->cut >= $_FIRST_LIST) {
    const $_bin* list = $_lists + (node->cut - $_FIRST_LIST);
    uint32_t size = *list++;
    for (; size > 1; size -= size / 2) list += list[size / 2] <= bin ? size / 2 : 0;
    return size == 0 || *list != bin;
  }
)";

class TreeTables {
 public:
  explicit TreeTables(const Forest& forest) : forest_(forest) {
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) add_edges(tree, node, axes_[kind_of(node)].edges);
    }
    for (std::size_t index = 0; auto& [kind, axis] : axes_) {
      std::ranges::sort(axis.edges);
      axis.edges.erase(std::unique(axis.edges.begin(), axis.edges.end()), axis.edges.end());
      axis.index = index++;
      most_bins_ = std::max(most_bins_, axis.missing_bin());
    }
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) nodes_.push_back(packed(tree, node));
    }
  }

  void write(Source& out) const {
    write_axes(out);
    write_nodes(out);
    write_leaves(out);
    out.code(sum_trees_code);
  }

 private:
  /// The column, whether its nodes are categorical, and whether they take zero for missing.
  using Kind = std::tuple<std::uint32_t, bool, bool>;

  struct Axis {
    std::vector<std::int64_t> edges = {};
    std::size_t index = 0;

    /// The bin that ends at this edge.
    [[nodiscard]] std::size_t bin_of(double edge) const {
      return count_below<std::int64_t>(edges, key_of(edge));
    }
    [[nodiscard]] std::size_t missing_bin() const { return edges.size() + 1; }
  };

  enum class Test { threshold, set, list };

  struct PackedNode {
    Test test;
    std::size_t slot;
    /// The last bin that goes left, or the place in `sets_` or `lists_`.
    std::size_t cut;
    std::int32_t left;
    std::int32_t right;
  };

  /// With more bins, a list of those that go left is as a rule smaller than a bit for each.
  static constexpr std::size_t most_bins_in_set = 1024;

  static Kind kind_of(const Node& node) {
    return {node.feature, node.categorical, !node.categorical && node.missing == Missing::zero};
  }

  static void add_edges(const Tree& tree, const Node& node, std::vector<std::int64_t>& edges) {
    if (!node.categorical) return edges.push_back(key_of(node.threshold));
    for (const double code : tree.left_categories(node)) {
      edges.push_back(key_of(greatest_below_code(node, code)));
      edges.push_back(key_of(greatest_below_code(node, code + 1)));
    }
  }

  PackedNode packed(const Tree& tree, const Node& node) {
    const Axis& axis = axes_.at(kind_of(node));
    const bool missing_left = tree.goes_left(node, math::nan);
    if (!node.categorical) {
      return {Test::threshold, 2 * axis.index + (missing_left ? 0 : 1), axis.bin_of(node.threshold),
              node.left, node.right};
    }
    std::vector<std::size_t> left;
    for (const double code : tree.left_categories(node)) {
      const std::size_t last = axis.bin_of(greatest_below_code(node, code + 1));
      for (std::size_t bin = axis.bin_of(greatest_below_code(node, code)); bin < last;)
        left.push_back(++bin);
    }
    if (missing_left) left.push_back(axis.missing_bin());

    const bool is_set = axis.missing_bin() < most_bins_in_set;
    const auto [place, is_new] =
        places_.try_emplace({axis.missing_bin(), left}, is_set ? sets_.size() : lists_.size());
    if (is_new && is_set) {
      sets_.resize(sets_.size() + axis.missing_bin() / 8 + 1, 0xff);
      for (const std::size_t bin : left) sets_[place->second + bin / 8] ^= 1U << bin % 8;
    } else if (is_new) {
      lists_.push_back(left.size());
      lists_.insert(lists_.end(), left.begin(), left.end());
    }
    return {is_set ? Test::set : Test::list, 2 * axis.index + 1, place->second, node.left,
            node.right};
  }

  void write_axes(Source& out) const {
    out.code(
        "\n/* An axis is a column with its edges. They are keys: the bits of a double's size, ",
        "with its sign. */\n#define $_AXES ", axes_.size(), "\n#define $_ZERO_BITS ",
        key_of(double{zero_limit}), "\ntypedef ", unsigned_type(most_bins_),
        " $_bin;\nstruct $_axis { ", unsigned_type(forest_.columns()),
        " column; $_bin edges; uint8_t zero_is_missing; };\n");
    std::vector<std::int64_t> edges;
    out.table(
        "static const struct $_axis $_axes", axes_,
        [&](const auto& entry) {
          const auto& [kind, axis] = entry;
          edges.insert(edges.end(), axis.edges.begin(), axis.edges.end());
          return record(std::get<0>(kind), axis.edges.size(), std::get<2>(kind) ? 1 : 0);
        },
        "{0,0,0}");
    out.table("static const int64_t $_edges", edges);
  }

  /// The cuts of sets come after all bins, and those of lists after all sets.
  void write_nodes(Source& out) const {
    const std::size_t first_set = most_bins_;
    const std::size_t first_list = first_set + sets_.size();
    const bool has_categories = !places_.empty();
    const std::size_t most_cut = has_categories ? first_list + lists_.size() : most_bins_;
    const std::size_t splits = most_splits();
    out.code("\n/* A child c >= 0 is node c of its tree, and a child c < 0 is leaf -1 - c. */\n",
             "struct $_node { ", unsigned_type(most_cut), " cut; ", unsigned_type(2 * axes_.size()),
             " slot; ", unsigned_type(2 * splits + 1).substr(1), " children[2]; };\n");
    out.table(
        "static const struct $_node $_nodes", nodes_,
        [&](const PackedNode& node) {
          const std::size_t first = node.test == Test::threshold ? 0
                                    : node.test == Test::set     ? first_set
                                                                 : first_list;
          return record(first + node.cut, node.slot, record(node.left, node.right));
        },
        "{0,0,{0,0}}");
    if (has_categories) {
      out.code("\n/* A set has a bit for each bin that goes right. */\n#define $_FIRST_SET ",
               first_set, "u\n");
      out.table("static const uint8_t $_sets", sets_);
    }
    if (!lists_.empty()) {
      out.code("\n/* A list is its length, and then the bins that go left. */\n",
               "#define $_FIRST_LIST ", first_list, "u\n");
      out.table("static const $_bin $_lists", lists_);
    }
    out.code("\nstatic uint32_t $_goes_right(const struct $_node* node, uint32_t bin) {\n",
             has_categories ? "  const uint32_t is_set = node->cut >= $_FIRST_SET;\n"
                              "  const uint32_t byte = (node->cut - $_FIRST_SET + bin / 8) & (0u - "
                              "is_set);\n"
                            : "",
             lists_.empty() ? "" : list_test_code, "  return ",
             has_categories ? "(bin > node->cut) | (($_sets[byte] >> bin % 8) & is_set)"
                            : "bin > node->cut",
             ";\n}\n");
  }

  void write_leaves(Source& out) const {
    const std::string_view output_type = unsigned_type(forest_.outputs());
    out.code(
        "\n/* A tree adds to `width` outputs, and each of its leaves has that many values. */\n",
        "#define $_TREES ", forest_.trees.size(), "\n#define $_WIDTH(tree) ",
        forest_.has_vector_leaves() ? "(tree).width" : "1", "\n#define $_OUTPUT(tree) ",
        forest_.outputs() > 1 ? "(tree).output" : "0", "\nstruct $_tree { ",
        unsigned_type(most_splits()), " splits; ", output_type, " output, width; };\n");
    std::vector<double> values;
    std::size_t index = 0;
    out.table(
        "static const struct $_tree $_trees", forest_.trees,
        [&](const Tree& tree) {
          for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
            for (const double value : tree.values_at(leaf_child(leaf))) values.push_back(value);
          }
          return record(tree.nodes.size(), forest_.output_of(index++), tree.width());
        },
        "{0,0,0}");
    out.table("static const double $_values", values, number_literal);
  }

  [[nodiscard]] std::size_t most_splits() const {
    std::size_t most = 0;
    for (const Tree& tree : forest_.trees) most = std::max(most, tree.nodes.size());
    return most;
  }

  const Forest& forest_;
  std::map<Kind, Axis> axes_;
  std::size_t most_bins_ = 0;
  std::vector<PackedNode> nodes_;
  std::vector<unsigned> sets_;
  std::vector<std::size_t> lists_;
  /// Where each distinct set or list is, by its axis's last bin and the bins that go left.
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::size_t> places_;
};

}  // namespace spinney::detail::c
