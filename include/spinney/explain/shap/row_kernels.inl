// The passes that tree_game.hpp describes, for one row, with a point of the quadrature in each
// lane. Each number is rounded just as in `step_at` and `play_point`, so the bits are those of a
// batch. No branch depends on the row's way through the tree, which could not be foreseen.

/// `outcome_at` for every node, with a node in each lane.
inline void compare_nodes(std::span<const Comparisons> groups, const double* row,
                          std::int64_t* outcomes) {
  using HalfInt32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::int32_t;
  for (const Comparisons& group : groups) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Comparisons::size; i += lanes, outcomes += lanes) {
      Doubles x{};
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane) x[lane] = row[group.features[i + lane]];
      const auto side = bits_as<Int64s>(x > load<Doubles>(&group.thresholds[i])) & 1;
      const auto failed = bits_as<Int64s>(x <= load<Doubles>(&group.lows[i])) |
                          bits_as<Int64s>(x > load<Doubles>(&group.highs[i]));
      const auto is_nan = bits_as<Int64s>(magnitude(x)) > infinity_key<double>;
      const auto if_nan =
          __builtin_convertvector(load<HalfInt32s>(&group.missing_outcomes[i]), Int64s);
      store(outcomes, is_nan ? if_nan : side | (failed & failed_earlier));
    }
  }
}

/// What takes a division, in blocks of four runs of `Width` points: 1 / q, and the changes in r for
/// the left side taken, for either side parted from, and for the right side taken. Block n + 1 is
/// node n's, and block 0 is for any node after a failure.
template <std::size_t Width>
void find_quotients(std::span<const GameNode> nodes, const PointLanes& points, double* blocks) {
  for (std::size_t i = 0; i < Width; i += lanes) {
    const auto t = load<Doubles>(&points.outcomes[0].t[0][i]);
    const auto u = load<Doubles>(&points.outcomes[0].u[i]);
    const Doubles parted_r = -1 / u;
    double* block = blocks + i;
    for (std::size_t run = 0; run < 4; ++run) store(block + run * Width, Doubles{} + (run == 0));
    for (const GameNode& node : nodes) {
      block += 4 * Width;
      const Doubles cover = node.cover - Doubles{};
      const Doubles over_q = 1 / (rounded(cover * u) + t);
      const Doubles r = rounded((1 - cover) * over_q);
      const Doubles left = rounded(cover * node.shares[0]);
      const Doubles right = rounded(cover * node.shares[1]);
      store(block, over_q);
      store(block + Width, (1 - left) / (rounded(left * u) + t) - r);
      store(block + 2 * Width, parted_r - r);
      store(block + 3 * Width, (1 - right) / (rounded(right * u) + t) - r);
    }
  }
}

[[gnu::always_inline]] inline std::size_t block_of(std::size_t node, std::int64_t outcome) {
  return (node + 1) & (to_size(outcome) / failed_earlier - 1);
}

/// For `Width` points. A node's terms for them go to `terms`, every `stride` places.
template <std::size_t Width>
void play_points(std::span<const GameNode> nodes, const PointLanes& points, const double* quotients,
                 const std::int64_t* outcomes, double* slots, double* terms, std::size_t stride) {
  for (std::size_t i = 0; i < Width; i += lanes) {
    store(slots + i, load<Doubles>(&points.weights[i]));
  }
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const GameNode& node = nodes[n];
    const PointLanes::Outcome& own = points.outcomes[to_size(outcomes[n])];
    const double* const over_qs = quotients + block_of(n, outcomes[n]) * 4 * Width;
    const Doubles cover = greater_of(node.cover - Doubles{}, own.least_cover - Doubles{});
    const Doubles left_z = cover * node.shares[0];
    const Doubles right_z = cover * node.shares[1];
    const Doubles left_value = node.values[0] - Doubles{};
    const Doubles right_value = node.values[1] - Doubles{};
    double* const lefts = slots + node.slots[0] * Width;
    double* const rights = slots + node.slots[1] * Width;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Width; i += lanes) {
      const auto u = load<Doubles>(&own.u[i]);
      const auto over_q = load<Doubles>(over_qs + i);
      const auto above = load<Doubles>(slots + n * Width + i);
      const Doubles left_q = rounded(left_z * u) + load<Doubles>(&own.t[0][i]);
      const Doubles right_q = rounded(right_z * u) + load<Doubles>(&own.t[1][i]);
      store(lefts + i, above * (left_q * (over_q * left_value)));
      store(rights + i, above * (right_q * (over_q * right_value)));
    }
  }

  for (std::size_t n = nodes.size(); n-- > 0;) {
    const double* const changes =
        quotients + (block_of(n, outcomes[n]) * 4 + 1 + to_size(outcomes[n]) % 2) * Width;
    const double* const lefts = slots + nodes[n].slots[0] * Width;
    const double* const rights = slots + nodes[n].slots[1] * Width;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Width; i += lanes) {
      const auto left = load<Doubles>(lefts + i);
      const auto right = load<Doubles>(rights + i);
      const Doubles term = rounded(left * load<Doubles>(changes + i)) +
                           rounded(right * load<Doubles>(changes + Width + i));
      store(slots + n * Width + i, left + right);
      store(terms + n * stride + i, term);
    }
  }
}
