// The passes that shap_tree.hpp describes. In a batch each lane holds a row, and all hold one point
// of the quadrature. For one row each lane holds a point instead. Every number is rounded alike
// either way. Arrays hold `rows` items for each node or slot in turn, a multiple of `lanes`.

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

[[gnu::always_inline]] inline Doubles by_side(Int64s side, Doubles left, Doubles right,
                                              Doubles failed) {
  const Doubles passed = side == 0 ? left : right;
  return side == failed_earlier ? failed : passed;
}

/// How r changes if a row takes a side on which the feature's share of the cover becomes z.
[[gnu::always_inline]] inline Doubles change_in_r(double z, Doubles t, Doubles u, Doubles r) {
  return (1 - z) / (rounded(z * u) + t) - r;
}

/// Gives each slot its product of q, times its value if it is a leaf. It also keeps each node's
/// changes in r: for taking the left side, for taking the right, and for parting from either.
inline void pass_down(const ShapPass pass, const QuadratureRule& rule, std::size_t point) {
  const std::size_t rows = pass.rows;
  const Doubles t = rule.t[point] - Doubles{};
  const Doubles u = rule.u[point] - Doubles{};
  const Doubles weight = rule.weights[point] - Doubles{};
  const Doubles parted_r = -1 / u;
  for (std::size_t i = 0; i < rows; i += lanes) store(pass.slots + i, weight);
  for (std::size_t n = 0; n < pass.node_count; ++n) {
    const ShapNode& node = pass.nodes[n];
    const Doubles over_q = 1 / (rounded(node.cover * u) + t);
    const Doubles r = rounded((1 - node.cover) * over_q);
    // The product of q is multiplied by one of these for each side: if the row takes that side
    // too, if it parts from it here, or if it failed an earlier question on the feature.
    std::array<Doubles, 2> taken;
    std::array<Doubles, 2> parted;
    std::array<Doubles, 2> failed;
    double* const changes = pass.changes + 3 * n * lanes;
#pragma GCC unroll 2
    for (std::size_t side = 0; side < 2; ++side) {
      const double z = rounded(node.cover * node.shares[side]);
      const Doubles parted_q = rounded(z * u);
      const Doubles scale = over_q * node.values[side];
      taken[side] = (parted_q + t) * scale;
      parted[side] = parted_q * scale;
      failed[side] = rounded(node.shares[side] * node.values[side]) - Doubles{};
      store(changes + side * lanes, change_in_r(z, t, u, r));
    }
    store(changes + 2 * lanes, parted_r - r);
    double* const left = pass.slots + node.slots[0] * rows;
    double* const right = pass.slots + node.slots[1] * rows;
    for (std::size_t i = 0; i < rows; i += lanes) {
      const auto side = load<Int64s>(pass.sides + n * rows + i);
      const auto above = load<Doubles>(pass.slots + n * rows + i);
      store(left + i, above * by_side(side, taken[0], parted[0], failed[0]));
      store(right + i, above * by_side(side, parted[1], taken[1], failed[1]));
    }
  }
}

/// Gives each slot the sum over its leaves. A node's term gains each side's sum times its change
/// in r, point by point.
inline void pass_up(const ShapPass pass) {
  const std::size_t rows = pass.rows;
  for (std::size_t n = pass.node_count; n-- > 0;) {
    const auto taken_left = load<Doubles>(pass.changes + 3 * n * lanes);
    const auto taken_right = load<Doubles>(pass.changes + (3 * n + 1) * lanes);
    const auto parted = load<Doubles>(pass.changes + (3 * n + 2) * lanes);
    const double* const lefts = pass.slots + pass.nodes[n].slots[0] * rows;
    const double* const rights = pass.slots + pass.nodes[n].slots[1] * rows;
    for (std::size_t i = 0; i < rows; i += lanes) {
      const auto side = load<Int64s>(pass.sides + n * rows + i);
      const auto left = load<Doubles>(lefts + i);
      const auto right = load<Doubles>(rights + i);
      const Doubles term = rounded(rounded(left * by_side(side, taken_left, parted, Doubles{})) +
                                   rounded(right * by_side(side, parted, taken_right, Doubles{})));
      store(pass.slots + n * rows + i, left + right);
      store(pass.terms + n * rows + i, load<Doubles>(pass.terms + n * rows + i) + term);
    }
  }
}

/// Adds to the terms what the rule's `points` give.
inline void integrate(const ShapPass& pass, const QuadratureRule& rule, Range points) {
  for (std::size_t point = points.begin; point < points.end; ++point) {
    pass_down(pass, rule, point);
    pass_up(pass);
  }
}

/// Both passes for one row, whose side picks what a batch must blend, and needs one division less.
inline void integrate_row(const ShapPass pass, const QuadratureRule& rule, std::size_t points) {
  for (std::size_t point = 0; point < points; point += lanes) {
    const auto t = load<Doubles>(&rule.t[point]);
    const auto u = load<Doubles>(&rule.u[point]);
    const Doubles parted_r = -1 / u;
    store(pass.slots, load<Doubles>(&rule.weights[point]));
    for (std::size_t n = 0; n < pass.node_count; ++n) {
      const ShapNode& node = pass.nodes[n];
      const std::size_t taken = to_size(pass.sides[n] & 1);
      const auto has_failed = Int64s{} + pass.sides[n] == failed_earlier;
      const Doubles over_q = 1 / (rounded(node.cover * u) + t);
      const Doubles r = rounded((1 - node.cover) * over_q);
      const auto above = load<Doubles>(pass.slots + n * lanes);
#pragma GCC unroll 2
      for (std::size_t parts = 0; parts < 2; ++parts) {
        const std::size_t side = taken ^ parts;
        const double z = rounded(node.cover * node.shares[side]);
        const Doubles q = parts == 1 ? rounded(z * u) : rounded(z * u) + t;
        const Doubles failed = rounded(node.shares[side] * node.values[side]) - Doubles{};
        const Doubles change = parts == 1 ? parted_r - r : change_in_r(z, t, u, r);
        store(pass.slots + node.slots[side] * lanes,
              above * (has_failed ? failed : q * (over_q * node.values[side])));
        store(pass.changes + (2 * n + side) * lanes, has_failed ? Doubles{} : change);
      }
    }
    for (std::size_t n = pass.node_count; n-- > 0;) {
      const auto left = load<Doubles>(pass.slots + pass.nodes[n].slots[0] * lanes);
      const auto right = load<Doubles>(pass.slots + pass.nodes[n].slots[1] * lanes);
      double* const changes = pass.changes + 2 * n * lanes;
      store(pass.slots + n * lanes, left + right);
      store(changes, rounded(left * load<Doubles>(changes)) +
                         rounded(right * load<Doubles>(changes + lanes)));
    }
    for (std::size_t n = 0; n < pass.node_count; ++n) {
      double total = point == 0 ? 0 : pass.terms[n];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane) total += pass.changes[2 * n * lanes + lane];
      pass.terms[n] = total;
    }
  }
}

inline void add_terms(const double* terms, std::size_t rows, double* totals) {
  for (std::size_t i = 0; i < rows; i += lanes) {
    store(totals + i, load<Doubles>(totals + i) + load<Doubles>(terms + i));
  }
}

/// Adds a node's terms, times the change in r on a branch above it.
inline void add_pair_terms(const ShapPass& pass, const double* terms, Branch above,
                           double* totals) {
  const double* const changes = pass.changes + 3 * lanes * above.node;
  const auto if_left = load<Doubles>(changes + (above.side == 0 ? 0 : 2) * lanes);
  const auto if_right = load<Doubles>(changes + (above.side == 1 ? 1 : 2) * lanes);
  for (std::size_t i = 0; i < pass.rows; i += lanes) {
    const Doubles change = by_side(load<Int64s>(pass.sides + above.node * pass.rows + i), if_left,
                                   if_right, Doubles{});
    store(totals + i, load<Doubles>(totals + i) + rounded(load<Doubles>(terms + i) * change));
  }
}
