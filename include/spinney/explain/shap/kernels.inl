// The passes that tree_game.hpp describes, with a row in each lane. Arrays hold `rows` items for
// each node or slot in turn, and `rows` is a multiple of `lanes`.

/// The side that each row takes at a numeric node with no rule for zeros.
inline void compare_rows(const double* values, std::size_t rows, double threshold,
                         std::int64_t missing_side, std::int64_t* sides) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto x = load<Doubles>(values + i);
    const Int64s side = (x <= threshold) + 1;
    const auto is_nan = bits_as<Int64s>(magnitude(x)) > infinity_key<double>;
    store(sides + i, is_nan ? Int64s{} + missing_side : side);
  }
}

/// Marks the rows that did not take side `wanted` at an earlier node.
inline void mark_failed(const std::int64_t* earlier, std::int64_t wanted, std::size_t rows,
                        std::int64_t* sides) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto own = load<Int64s>(sides + i);
    store(sides + i, load<Int64s>(earlier + i) == wanted ? own : Int64s{} + failed_earlier);
  }
}

[[gnu::always_inline]] inline Doubles by_side(Int64s side, double left, double right,
                                              double failed) {
  const Doubles passed = side == 0 ? left - Doubles{} : right - Doubles{};
  return side == failed_earlier ? failed - Doubles{} : passed;
}

/// Down the tree, a slot gets the product of q, and a leaf's is multiplied by its value. Up again,
/// it gets the sum over its leaves, and a node's terms gain its sides' sums times their change in
/// r.
inline void play_point(std::span<const GameNode> nodes, const GameStep* steps, double weight,
                       const std::int64_t* sides, std::size_t rows, double* slots, double* terms) {
  for (std::size_t i = 0; i < rows; i += lanes) store(slots + i, weight - Doubles{});
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const GameStep step = steps[n];
    double* const left = slots + nodes[n].slots[0] * rows;
    double* const right = slots + nodes[n].slots[1] * rows;
    for (std::size_t i = 0; i < rows; i += lanes) {
      const auto side = load<Int64s>(sides + n * rows + i);
      const auto above = load<Doubles>(slots + n * rows + i);
      store(left + i, above * by_side(side, step.taken[0], step.parted[0], step.failed[0]));
      store(right + i, above * by_side(side, step.parted[1], step.taken[1], step.failed[1]));
    }
  }
  for (std::size_t n = nodes.size(); n-- > 0;) {
    const GameStep step = steps[n];
    const double* const lefts = slots + nodes[n].slots[0] * rows;
    const double* const rights = slots + nodes[n].slots[1] * rows;
    for (std::size_t i = 0; i < rows; i += lanes) {
      const auto side = load<Int64s>(sides + n * rows + i);
      const auto left = load<Doubles>(lefts + i);
      const auto right = load<Doubles>(rights + i);
      const Doubles term =
          rounded(rounded(left * by_side(side, step.taken_change[0], step.parted_change, 0)) +
                  rounded(right * by_side(side, step.parted_change, step.taken_change[1], 0)));
      store(slots + n * rows + i, left + right);
      store(terms + n * rows + i, load<Doubles>(terms + n * rows + i) + term);
    }
  }
}

inline void add_terms(const double* terms, std::size_t rows, double* totals) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    store(totals + i, load<Doubles>(totals + i) + load<Doubles>(terms + i));
  }
}

/// Adds a node's terms, times the change in r on a branch above it.
inline void add_pair_terms(const double* terms, const GameStep& above, std::size_t branch_side,
                           const std::int64_t* sides_above, std::size_t rows, double* totals) {
  const double if_left = branch_side == 0 ? above.taken_change[0] : above.parted_change;
  const double if_right = branch_side == 1 ? above.taken_change[1] : above.parted_change;
  for (std::size_t i = 0; i < rows; i += lanes) {
    const Doubles change = by_side(load<Int64s>(sides_above + i), if_left, if_right, 0);
    store(totals + i, load<Doubles>(totals + i) + rounded(load<Doubles>(terms + i) * change));
  }
}
