// The passes that tree_game.hpp describes, for one row, with a point of the quadrature in each
// lane. Each number is rounded just as in `step_at` and `play_point`, so the bits are those of a
// batch. No branch depends on the row's way through the tree, which could not be foreseen.

[[gnu::always_inline]] inline void fetch_ahead(const void* of) {
  __builtin_prefetch(static_cast<const char*>(of) + RowGame::ahead);
}

/// `outcome_at` for every node, with a node in each lane.
inline void compare_nodes(std::span<const Comparisons> groups, const double* row,
                          std::int64_t* outcomes) {
  using HalfInt32s [[gnu::vector_size(SPINNEY_VECTOR_BYTES / 2)]] = std::int32_t;
  for (const Comparisons& group : groups) {
#pragma GCC unroll 4
    for (std::size_t byte = 0; byte < sizeof group; byte += 64) {
      fetch_ahead(reinterpret_cast<const char*>(&group) + byte);
    }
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

/// Gives each slot its product of q, and each node its changes in r, for the left side and then the
/// right. Only the side that the row takes needs a division.
template <std::size_t Width>
void play_down(std::span<const RowNode> nodes, const PointLanes& points, const double* over_qs,
               const std::int64_t* outcomes, double* slots, double* changes) {
  for (std::size_t i = 0; i < Width; i += lanes) {
    store(slots + i, load<Doubles>(&points.weights[i]));
  }
  for (std::size_t n = 0; n < nodes.size(); ++n, changes += 2 * Width) {
    const RowNode& node = nodes[n];
    const std::size_t taken = to_size(outcomes[n]) % 2;
    const std::size_t parted = 1 - taken;
    const PointLanes::Case& own = points.cases[to_size(outcomes[n]) / failed_earlier];
    const double* const run = over_qs + (node.run & own.run_mask) * Width;
    fetch_ahead(&node);
    fetch_ahead(over_qs + node.run * Width);
    const Doubles least = own.least_cover - Doubles{};
    const Doubles cover = greater_of(node.cover - Doubles{}, least);
    const Doubles taken_z = rounded(cover * node.shares[taken]);
    const Doubles parted_z = cover * node.shares[parted];
    const Doubles taken_rest = 1 - greater_of(taken_z, least);
    const Doubles taken_value = node.values[taken] - Doubles{};
    const Doubles parted_value = node.values[parted] - Doubles{};
    double* const taken_slot = slots + node.slots[taken] * Width;
    double* const parted_slot = slots + node.slots[parted] * Width;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Width; i += lanes) {
      const auto u = load<Doubles>(&own.u[i]);
      const auto over_q = load<Doubles>(run + i);
      const auto above = load<Doubles>(slots + n * Width + i);
      const Doubles taken_q = rounded(taken_z * u) + load<Doubles>(&own.t[i]);
      const Doubles r = rounded((1 - cover) * over_q);
      store(taken_slot + i, above * (taken_q * (over_q * taken_value)));
      store(parted_slot + i, above * (rounded(parted_z * u) * (over_q * parted_value)));
      // After a failure q may be 0, and the change must be 0 all the same.
      store(changes + taken * Width + i, taken_rest / greater_of(taken_q, least) - r);
      store(changes + parted * Width + i, load<Doubles>(&own.parted_r[i]) - r);
    }
  }
}

/// Gives each slot the sum over its leaves. A node's terms go to `terms`, every `stride` places.
template <std::size_t Width>
void play_up(std::span<const RowNode> nodes, const double* changes, double* slots, double* terms,
             std::size_t stride) {
  for (std::size_t n = nodes.size(); n-- > 0;) {
    const double* const own = changes + 2 * n * Width;
    const double* const lefts = slots + nodes[n].slots[0] * Width;
    const double* const rights = slots + nodes[n].slots[1] * Width;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Width; i += lanes) {
      const auto left = load<Doubles>(lefts + i);
      const auto right = load<Doubles>(rights + i);
      const Doubles term =
          rounded(left * load<Doubles>(own + i)) + rounded(right * load<Doubles>(own + Width + i));
      store(slots + n * Width + i, left + right);
      store(terms + n * stride + i, term);
    }
  }
}
