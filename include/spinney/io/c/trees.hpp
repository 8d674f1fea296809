#pragma once

// A forest as C tables, and the loop that walks them.
//
// The file first turns each column that the trees use into a bin: the number of that column's edges
// that lie below the value. Thresholds are edges, and so are the two ends of the values that give
// each category code. The bin of a categorical column then picks a row of bits, one for each set of
// categories. So every node asks whether (slot & mask) > cut and takes 4 to 8 bytes, and the rules
// of `Tree::goes_left` are applied here, once, and not again in C.
//
// Two cases would make that slow or large, and their nodes ask their own question instead: a model
// with more columns than a row's walk looks at, and a column with thousands of categories.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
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
/* An axis fills a slot with its bin, in which a missing value is the lowest, and then one in which it
   is the highest. After these come the bits of its sets, which are 1 for those that send it right. */
static void $_fill_slots(const double* columns, volatile $_bin* slots) {
  const int64_t* edges = $_edges;
  const uint8_t* sets = $_sets;
  const struct $_axis* axis;
  for (axis = $_axes; axis != $_axes + $_AXES; ++axis) {
    const uint64_t bits = $_bits_of(columns[axis->column]);
    const int64_t size = (int64_t)(bits << 1 >> 1), sign = -(int64_t)(bits >> 63);
    const uint32_t is_missing = (size > $_INFINITY_BITS) | (axis->zero_is_missing & (size <= $_ZERO_BITS));
    const uint32_t missing_bin = axis->edges + (uint32_t)1, bytes = axis->set_bytes;
    uint32_t bin = $_count_below(edges, axis->edges, (size ^ sign) - sign) & (is_missing - 1), k;
    *slots++ = ($_bin)bin;
    bin |= missing_bin & (0 - is_missing);
    *slots++ = ($_bin)bin;
    for (k = 0; k < bytes; ++k) *slots++ = sets[bin * bytes + k];
    sets += (missing_bin + 1) * bytes;
    edges += axis->edges;
  }
}

/* The trees go down a level at a time, in groups, so that no step waits for another or branches. */
static void $_sum_trees(const double* columns, double* sums) {
  $_bin slots[$_SLOTS + 1];
  const struct $_node* roots[$_GROUP];
  int32_t at[$_GROUP];
  uint32_t walking[$_GROUP];
  const struct $_node* nodes = $_nodes;
  const double* values = $_values;
  const struct $_tree* trees = $_trees;
  uint32_t left, group, i, k;
  $_fill_slots(columns, slots);
  for (left = $_TREES; left != 0; left -= group, trees += group) {
    uint32_t count = 0;
    group = left < $_GROUP ? left : $_GROUP;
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
        const int32_t next = node->children[$_goes_right(node, slots, columns)];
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

inline constexpr std::string_view list_test_code = R"(  if (node->slot >= $_FIRST_LIST) {
    const $_listed* list = $_lists + (node->slot - $_FIRST_LIST);
    const uint32_t bin = slots[*list++];
    uint32_t size = *list++;
    for (; size > 1; size -= size / 2) list += list[size / 2] <= bin ? size / 2 : 0;
    return size == 0 || *list != bin;
  }
)";

inline constexpr std::string_view direct_test_code = R"({
    const uint32_t test = (uint32_t)node->slot - $_SLOTS;
    const double x = columns[$_test_columns[test]];
    return (uint32_t)((x > $_thresholds[test]) | ((x != x) & node->cut));
  }
)";

class TreeTables {
 public:
  explicit TreeTables(const Forest& forest) : forest_(forest) {
    find_edges();
    // Binning one column costs about what bins save in walking one tree.
    if (axes_.size() > forest.trees.size()) {
      is_wide_ = true;
      find_edges();
    }
    for_each_node([&](const Tree& tree, const Node& node) { add_test(tree, node); });
    for (auto& [kind, axis] : axes_) {
      axis.first_slot = slots_;
      slots_ += 2 + axis.set_bytes();
      most_bins_ = std::max(most_bins_, axis.missing_bin());
    }
    for (auto& [kind, axis] : axes_) axis.has_lists() ? add_lists(axis) : add_sets(axis);
  }

  void write(Source& out) const {
    write_axes(out);
    write_nodes(out);
    write_question(out);
    write_leaves(out);
    out.code(sum_trees_code);
  }

 private:
  /// The column, whether its nodes are categorical, and whether they take zero for missing.
  using Kind = std::tuple<std::uint32_t, bool, bool>;
  using Bins = std::vector<std::size_t>;

  struct Axis {
    std::vector<std::int64_t> edges = {};
    /// For each distinct set of bins that go left, its bit or else its place in `lists_`.
    std::map<Bins, std::size_t> sets = {};
    std::size_t first_slot = 0;

    /// The bin that ends at this edge.
    [[nodiscard]] std::size_t bin_of(double edge) const {
      return count_below<std::int64_t>(edges, key_of(edge));
    }
    [[nodiscard]] std::size_t missing_bin() const { return edges.size() + 1; }
    /// With so many bins, a list of those that go left is as a rule smaller than a bit for each.
    [[nodiscard]] bool has_lists() const { return edges.size() > 1000; }
    [[nodiscard]] std::size_t set_bytes() const {
      return has_lists() ? 0 : ceil_div(sets.size(), 8);
    }
  };

  template <class Visit>
  void for_each_node(const Visit& visit) const {
    for (const Tree& tree : forest_.trees) {
      for (const Node& node : tree.nodes) visit(tree, node);
    }
  }

  static Kind kind_of(const Node& node) {
    return {node.feature, node.categorical, !node.categorical && node.missing == Missing::zero};
  }

  /// Whether the node compares the column's value itself, and not its bin.
  [[nodiscard]] bool is_direct(const Node& node) const {
    return is_wide_ && !node.categorical && node.missing != Missing::zero &&
           math::is_finite(node.threshold);
  }

  void find_edges() {
    axes_.clear();
    for_each_node([&](const Tree& tree, const Node& node) {
      if (is_direct(node)) return;
      std::vector<std::int64_t>& edges = axes_[kind_of(node)].edges;
      if (!node.categorical) return edges.push_back(key_of(node.threshold));
      for (const double code : tree.left_categories(node)) {
        edges.push_back(key_of(greatest_below_code(node, code)));
        edges.push_back(key_of(greatest_below_code(node, code + 1)));
      }
    });
    for (auto& [kind, axis] : axes_) {
      std::ranges::sort(axis.edges);
      axis.edges.erase(std::unique(axis.edges.begin(), axis.edges.end()), axis.edges.end());
    }
  }

  static Bins left_bins(const Tree& tree, const Node& node, const Axis& axis) {
    Bins left;
    for (const double code : tree.left_categories(node)) {
      const std::size_t last = axis.bin_of(greatest_below_code(node, code + 1));
      for (std::size_t bin = axis.bin_of(greatest_below_code(node, code)); bin < last;)
        left.push_back(++bin);
    }
    if (node.missing_left) left.push_back(axis.missing_bin());
    return left;
  }

  void add_test(const Tree& tree, const Node& node) {
    if (is_direct(node)) {
      if (direct_places_.try_emplace({node.feature, node.threshold}, thresholds_.size()).second) {
        thresholds_.push_back(node.threshold);
        test_columns_.push_back(node.feature);
      }
    } else if (node.categorical) {
      Axis& axis = axes_.at(kind_of(node));
      axis.sets.try_emplace(left_bins(tree, node, axis), axis.sets.size());
    }
  }

  void add_sets(const Axis& axis) {
    const std::size_t first = sets_.size();
    sets_.resize(first + (axis.missing_bin() + 1) * axis.set_bytes(), 0xff);
    for (const auto& [left, bit] : axis.sets) {
      for (const std::size_t bin : left)
        sets_[first + bin * axis.set_bytes() + bit / 8] ^= 1U << bit % 8;
    }
  }

  void add_lists(Axis& axis) {
    for (auto& [left, place] : axis.sets) {
      place = lists_.size();
      lists_.insert(lists_.end(), {axis.first_slot + 1, left.size()});
      lists_.insert(lists_.end(), left.begin(), left.end());
    }
  }

  /// The numbers after those of the slots stand for the direct tests, and then for the lists.
  [[nodiscard]] std::size_t first_list() const { return slots_ + thresholds_.size(); }

  [[nodiscard]] std::string packed(const Tree& tree, const Node& node) const {
    const auto with = [&](std::size_t slot, std::size_t cut, std::size_t mask = 0) {
      const std::string children = record(node.left, node.right);
      return sets_.empty() ? record(slot, cut, children) : record(slot, cut, children, mask);
    };
    const std::size_t missing_right = tree.goes_left(node, math::nan) ? 0 : 1;
    if (is_direct(node))
      return with(slots_ + direct_places_.at({node.feature, node.threshold}), missing_right);
    const Axis& axis = axes_.at(kind_of(node));
    if (!node.categorical) {
      return with(axis.first_slot + missing_right, axis.bin_of(node.threshold),
                  std::bit_ceil(most_bins_ + 1) - 1);
    }
    const std::size_t place = axis.sets.at(left_bins(tree, node, axis));
    if (axis.has_lists()) return with(first_list() + place, 0);
    return with(axis.first_slot + 2 + place / 8, 0, std::size_t{1} << place % 8);
  }

  void write_axes(Source& out) const {
    out.code(
        "\n/* An axis is a column with its edges. They are keys: the bits of a double's size, ",
        "with its sign. */\n#define $_AXES ", axes_.size(), "\n#define $_SLOTS ", slots_,
        "u\n#define $_ZERO_BITS ", key_of(double{zero_limit}), "\ntypedef ",
        unsigned_type(most_bins_), " $_bin;\nstruct $_axis { ", unsigned_type(forest_.columns()),
        " column; ", unsigned_type(slots_),
        " set_bytes; $_bin edges; uint8_t zero_is_missing; };\n");
    std::vector<std::int64_t> edges;
    out.table(
        "static const struct $_axis $_axes", axes_,
        [&](const auto& entry) {
          const auto& [kind, axis] = entry;
          edges.insert(edges.end(), axis.edges.begin(), axis.edges.end());
          return record(std::get<0>(kind), axis.set_bytes(), axis.edges.size(),
                        std::get<2>(kind) ? 1 : 0);
        },
        "{0,0,0,0}");
    out.table("static const int64_t $_edges", edges);
    out.table("static const uint8_t $_sets", sets_);
  }

  void write_nodes(Source& out) const {
    out.code("\n/* A child c >= 0 is node c of its tree, and a child c < 0 is leaf -1 - c. */\n",
             "struct $_node { ", unsigned_type(first_list() + lists_.size()), " slot; $_bin cut; ",
             unsigned_type(2 * most_splits() + 1).substr(1), " children[2]; ",
             sets_.empty() ? "" : "$_bin mask; ", "};\n");
    std::vector<std::string> nodes;
    for_each_node([&](const Tree& tree, const Node& node) { nodes.push_back(packed(tree, node)); });
    out.table("static const struct $_node $_nodes", nodes, std::identity{}, "{0,0,{0,0}}");
  }

  /// Only the kinds of question that the model has are written.
  void write_question(Source& out) const {
    if (!thresholds_.empty()) {
      out.code(
          "\n/* These nodes test a column itself. Their cut is 1 if a missing value goes right. "
          "*/\n");
      out.table("static const double $_thresholds", thresholds_, number_literal);
      out.table(concat("static const ", unsigned_type(forest_.columns()), " $_test_columns"),
                test_columns_);
    }
    if (!lists_.empty()) {
      out.code(
          "\n/* A list is a slot, a length, and the bins that go left. */\n#define $_FIRST_LIST ",
          first_list(), "u\ntypedef ", unsigned_type(std::ranges::max(lists_)), " $_listed;\n");
      out.table("static const $_listed $_lists", lists_);
    }
    out.code("\nstatic uint32_t $_goes_right(const struct $_node* node, const $_bin* slots, ",
             "const double* columns) {\n  (void)columns;\n", lists_.empty() ? "" : list_test_code);
    if (!thresholds_.empty())
      out.code(slots_ == 0 ? "  " : "  if (node->slot >= $_SLOTS) ", direct_test_code);
    out.code("  return (slots[node->slot]", sets_.empty() ? "" : " & node->mask",
             ") > node->cut;\n}\n");
  }

  void write_leaves(Source& out) const {
    const std::string_view output_type = unsigned_type(forest_.outputs());
    out.code(
        "\n/* A tree adds to `width` outputs, and each of its leaves has that many values. */\n",
        "#define $_TREES ", forest_.trees.size(), "\n#define $_GROUP ",
        std::clamp<std::size_t>(forest_.trees.size(), 1, 128), "\n#define $_WIDTH(tree) ",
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
  bool is_wide_ = false;
  std::map<Kind, Axis> axes_;
  std::size_t slots_ = 0;
  std::size_t most_bins_ = 0;
  std::vector<unsigned> sets_;
  std::vector<std::size_t> lists_;
  /// The distinct direct tests, and the place of each among them.
  std::vector<double> thresholds_;
  std::vector<std::uint32_t> test_columns_;
  std::map<std::pair<std::uint32_t, double>, std::size_t> direct_places_;
};

}  // namespace spinney::detail::c
