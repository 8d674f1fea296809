#pragma once

// The trees of format 3. Any well-formed tree comes back with every bit and every node's number.
// What the rest implies, such as a node's rows or its gain, is coded as the error of that guess.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "spinney/io/native/coder.hpp"
#include "spinney/model/check.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail::native {

/// What a node would hold if its children were Newton steps, v = -rate G / (H + l2).
struct NodeGuesses {
  double l2 = 0;
  double rate = 1;

  [[nodiscard]] double hessian(const Tree& tree, const Node& node) const {
    const double left = tree.as_leaf(node.left).hessian;
    const double right = tree.as_leaf(node.right).hessian;
    return vetted(math::sum(left, right), {left, right});
  }

  /// Vector leaves lack each output's hessian, so their guess is the plain mean.
  [[nodiscard]] double value(const Tree& tree, const Node& node, std::size_t j) const {
    const Leaf& left = tree.as_leaf(node.left);
    const Leaf& right = tree.as_leaf(node.right);
    const double guess = l2 == 0 || !tree.values.empty()
                             ? mean_of_children(tree, node, j)
                             : math::quotient(math::sum(gradient(left), gradient(right)),
                                              math::sum(node.unsplit.hessian, l2));
    return vetted(guess, {tree.values_at(node.left)[j], tree.values_at(node.right)[j], left.hessian,
                          right.hessian, node.unsplit.hessian});
  }

  [[nodiscard]] double gain(const Tree& tree, const Node& node) const {
    const Leaf& left = tree.as_leaf(node.left);
    const Leaf& right = tree.as_leaf(node.right);
    const Leaf& own = node.unsplit;
    const auto score = [&](const Leaf& leaf) { return math::product(gradient(leaf), leaf.value); };
    const double rise = math::sum(math::sum(score(left), score(right)), -score(own));
    return vetted(math::quotient(rise, math::product(rate, rate)),
                  {left.value, right.value, own.value, left.hessian, right.hessian, own.hessian});
  }

 private:
  /// -rate G
  [[nodiscard]] double gradient(const Leaf& leaf) const {
    return math::product(leaf.value, math::sum(leaf.hessian, l2));
  }

  /// CPUs differ on NaN, and may flush tiny numbers to zero, so a guess that could is 0.
  [[nodiscard]] double vetted(double guess, std::initializer_list<double> inputs) const {
    const auto is_tame = [](double x) {
      return bits_of(x) << 1 == 0 || (exponent_of(x) > -100 && exponent_of(x) < 100);
    };
    bool holds = math::is_finite(guess) && is_tame(l2) && is_tame(rate);
    for (const double x : inputs) holds = holds && is_tame(x);
    return holds ? guess : 0;
  }
};

/// `Io` is an encoder with a const Forest, or a decoder with a Forest that has its columns.
template <class Io, class ForestType>
class TreeCoder {
  static constexpr bool is_writing = std::is_const_v<ForestType>;
  using TreeType = std::conditional_t<is_writing, const Tree, Tree>;
  using NodeType = std::conditional_t<is_writing, const Node, Node>;

 public:
  TreeCoder(Io& io, ForestType& forest) : io_(io), forest_(forest) { like_values_.fill(1); }

  [[gnu::cold]] void transfer() {
    if constexpr (is_writing) {
      guesses_ = {parsed<double>(note_in(forest_.attributes, "l2")).value_or(0),
                  parsed<double>(note_in(forest_.attributes, "learning_rate")).value_or(1)};
    }
    io_.fields(guesses_.l2, guesses_.rate);
    transfer_thresholds();
    io_.list(forest_.trees, [&](TreeType& tree) {
      transfer_sizes(tree);
      transfer_splits(tree);
      transfer_sets(tree);
      transfer_numbers(tree);
    });
  }

 private:
  /// A child that the walk has yet to visit.
  struct Branch {
    std::int32_t parent;
    bool is_left;
    std::uint64_t rows;
    /// Its number as a leaf, if leaves are numbered as they were grown.
    std::uint64_t grown_leaf;
    std::size_t depth;
  };

  /// Each column's distinct thresholds stand once, in the order of their bits.
  [[gnu::cold]] void transfer_thresholds() {
    thresholds_.resize(forest_.columns());
    if constexpr (is_writing) {
      for (const Tree& tree : forest_.trees) {
        for (const Node& node : tree.nodes)
          thresholds_[node.feature].push_back(bits_of(node.threshold));
      }
    }
    double like = 1;
    for (std::vector<std::uint64_t>& own : thresholds_) {
      if constexpr (is_writing) {
        std::sort(own.begin(), own.end());
        own.erase(std::unique(own.begin(), own.end()), own.end());
      }
      std::conditional_t<is_writing, const std::vector<std::uint64_t>, decltype(own)>& list = own;
      io_.list(list, [&](auto& bits) {
        put(bits, bits_of(io_.real(Part::threshold, std::bit_cast<double>(bits), like)));
      });
    }
  }

  [[gnu::cold]] void transfer_sizes(TreeType& tree) {
    const std::uint64_t nodes = io_.whole(Part::nodes, tree.nodes.size());
    const std::uint64_t width = io_.whole(Part::width, tree.values.empty() ? 0 : tree.width());
    require_of_model(nodes < max_model_leaves && width <= max_outputs, "a tree that is too large");
    io_.resize(tree.nodes, nodes);
    io_.resize(tree.leaves, nodes + 1);
    io_.resize(tree.values, width * (2 * nodes + 1));
    io_.list(tree.leaf_ids, [&](auto& id) { io_.fields(id); });
  }

  /// The walk goes depth first, and left before right.
  [[gnu::cold]] void transfer_splits(TreeType& tree) {
    nodes_met_ = 0;
    leaves_met_ = 0;
    is_in_order_ = true;
    root_rows_ = io_.near(Part::rows, tree.as_leaf(tree.root()).rows, root_rows_);
    pending_.assign(1, {-1, true, root_rows_, 0, 0});
    while (!pending_.empty()) {
      const Branch branch = pending_.back();
      pending_.pop_back();
      const std::int32_t child = branch.parent < 0 ? tree.root() : transfer_child(tree, branch);
      if (is_leaf(child)) {
        put(tree.leaves[leaf_index(child)].rows, branch.rows);
        ++leaves_met_;
        continue;
      }
      require_of_model(++nodes_met_ <= tree.nodes.size(), "a tree with a shared node");
      NodeType& node = tree.nodes[to_size(child)];
      put(node.unsplit.rows, branch.rows);
      const auto [left, right] = transfer_rows(tree, node);
      transfer_question(node, left >= right);
      pending_.push_back({child, false, right, to_size(child) + 1, branch.depth + 1});
      pending_.push_back({child, true, left, branch.grown_leaf, branch.depth + 1});
    }
  }

  /// Numbers cost nothing if they are in the walk's order, and little in the order of growth.
  [[gnu::cold]] std::int32_t transfer_child(TreeType& tree, const Branch& branch) {
    NodeType& parent = tree.nodes[to_size(branch.parent)];
    auto& link = branch.is_left ? parent.left : parent.right;
    const bool leaf = io_.flag(
        {Part::is_leaf, std::min<std::size_t>(branch.depth, 12), std::bit_width(branch.rows)},
        is_leaf(link));
    const std::uint64_t least = leaf ? 0 : to_size(branch.parent) + 1;
    const std::uint64_t in_walk = leaf ? leaves_met_ : nodes_met_;
    const std::uint64_t guess = is_in_order_ ? in_walk : leaf ? branch.grown_leaf : least;
    std::uint64_t number = is_leaf(link) ? leaf_index(link) : to_size(link);
    if (io_.flag({Part::child, leaf, is_in_order_}, number == guess)) {
      number = guess;
    } else {
      number = least + io_.whole({Part::child, leaf}, number - least);
      is_in_order_ = false;
    }
    require_of_model(number >= least && number < (leaf ? tree.leaves.size() : tree.nodes.size()),
                     "a tree with a child that is out of range");
    put(link, leaf ? leaf_child(number) : static_cast<std::int32_t>(number));
    return link;
  }

  [[gnu::cold]] std::array<std::uint64_t, 2> transfer_rows(const Tree& tree, const Node& node) {
    const std::uint64_t left = tree.as_leaf(node.left).rows;
    const std::uint64_t right = tree.as_leaf(node.right).rows;
    const std::uint64_t total = io_.near({Part::rows, 1}, left + right, node.unsplit.rows);
    const std::uint64_t fewer =
        io_.whole({Part::smaller_side, std::bit_width(total)}, std::min(left, right), 2);
    if (io_.flag(Part::smaller_side, left < right)) return {fewer, total - fewer};
    return {total - fewer, fewer};
  }

  [[gnu::cold]] void transfer_question(NodeType& node, bool is_left_heavier) {
    const std::uint64_t feature = io_.whole(Part::feature, node.feature);
    require_of_model(feature < thresholds_.size(), "a tree with an unknown feature");
    put(node.feature, feature);
    const std::uint64_t rule = io_.whole(
        {Part::rule, feature}, (node.missing_left != is_left_heavier ? 1U : 0U) +
                                   2U * static_cast<std::uint8_t>(node.missing) +
                                   (node.categorical ? 8U : 0U) + (node.float_codes ? 16U : 0U));
    put(node.missing_left, ((rule & 1) != 0) != is_left_heavier);
    put(node.missing, rule >> 1 & 3);
    put(node.categorical, rule & 8);
    put(node.float_codes, rule & 16);
    const std::span<const std::uint64_t> own = thresholds_[feature];
    const std::uint64_t cut =
        io_.whole({Part::cut, feature}, is_writing ? count_below(own, bits_of(node.threshold)) : 0);
    require_of_model(cut < own.size(), "a tree with an unknown threshold");
    put(node.threshold, std::bit_cast<double>(own[cut]));
  }

  /// Sets that follow one another are coded by their feature, and any others as a plain list.
  [[gnu::cold]] void transfer_sets(TreeType& tree) {
    io_.resize(tree.categories, io_.whole(Part::set_size, tree.categories.size(), 1));
    std::size_t next = 0;
    const auto transfer_codes = [&](std::size_t count, std::uint64_t feature) {
      for (std::uint64_t code = ~0ULL; count > 0; --count, ++next) {
        const Context context{Part::category, feature, std::min<std::uint64_t>(code + 1, 32)};
        const auto own = static_cast<std::uint32_t>(tree.categories[next]);
        code += 1 + io_.whole(context, own - code - 1, 3);
        put(tree.categories[next], code);
      }
    };
    for (NodeType& node : tree.nodes) {
      put(node.first_category,
          io_.near({Part::set_size, 0}, node.first_category, node.categorical ? next : 0));
      put(node.category_count,
          io_.whole({Part::set_size, 1, node.categorical, node.feature}, node.category_count, 3));
      if (node.first_category == next && node.category_count <= tree.categories.size() - next)
        transfer_codes(node.category_count, node.feature);
    }
    transfer_codes(tree.categories.size() - next, thresholds_.size());
  }

  /// The leaves come first, and a node after its children, from which it is guessed.
  [[gnu::cold]] void transfer_numbers(TreeType& tree) {
    const std::size_t width = tree.width();
    const bool is_vector = !tree.values.empty();
    const auto value_at = [&](auto& leaf, std::size_t slot, std::size_t j) -> auto& {
      return is_vector ? tree.values[slot * width + j] : leaf.value;
    };
    for (std::size_t slot = tree.nodes.size(); auto& leaf : tree.leaves) {
      auto like = static_cast<double>(std::max<std::uint64_t>(leaf.rows, 1));
      const double count =
          math::product(static_cast<double>(leaf.rows), static_cast<double>(width));
      put(leaf.hessian, io_.guessed(Part::leaf_hessian, leaf.hessian, count, like));
      if (is_vector) put(leaf.value, io_.real(Part::field, leaf.value, like));
      for (std::size_t j = 0; j < width; ++j) {
        auto& value = value_at(leaf, slot, j);
        put(value, io_.real({Part::leaf_value, std::bit_width(leaf.rows) / 3}, value,
                            like_values_[j % like_values_.size()]));
      }
      ++slot;
    }
    for (std::size_t n = tree.nodes.size(); n-- > 0;) {
      NodeType& node = tree.nodes[n];
      auto& own = node.unsplit;
      auto like = static_cast<double>(std::max<std::uint64_t>(own.rows, 1));
      put(own.hessian,
          io_.guessed(Part::node_hessian, own.hessian, guesses_.hessian(tree, node), like));
      if (is_vector) put(own.value, io_.real(Part::field, own.value, like));
      for (std::size_t j = 0; j < width; ++j) {
        auto& value = value_at(own, n, j);
        put(value, io_.guessed(Part::node_value, value, guesses_.value(tree, node, j),
                               like_values_[j % like_values_.size()]));
      }
      put(node.gain, io_.guessed(Part::gain, node.gain, guesses_.gain(tree, node), like_gain_));
    }
  }

  Io& io_;
  ForestType& forest_;
  NodeGuesses guesses_;
  std::vector<std::vector<std::uint64_t>> thresholds_;
  std::uint64_t root_rows_ = 0;
  std::array<double, 32> like_values_;
  double like_gain_ = 1;

  // The walk over one tree.
  std::vector<Branch> pending_;
  std::size_t nodes_met_ = 0;
  std::size_t leaves_met_ = 0;
  bool is_in_order_ = true;
};

}  // namespace spinney::detail::native
