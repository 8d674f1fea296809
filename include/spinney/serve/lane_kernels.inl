/// The inner loop of lane_engine.hpp. A shuffle picks from 16 bytes, and gives 0 for a negative
/// index. So each of the `tables` is the row's next 16 bytes XOR the 16 before them, and a lane's
/// byte is the XOR of what it picks from its own table and the earlier ones.
template <std::size_t tables>
inline void label_groups_with(const StripBytes& row, std::span<const LanePlan::Group> groups,
                              const NodeLanes* node, std::uint8_t* const marks) {
  constexpr std::size_t vectors = LanePlan::abreast / sizeof(Bytes);
  [[maybe_unused]] std::array<std::array<std::uint8_t, 16>, tables> changes;
  for (std::size_t t = 0; t < tables; ++t) {
    const auto before = t == 0 ? portable::Bytes{} : load<portable::Bytes>(&row[16 * t - 16]);
    store(changes[t].data(), load<portable::Bytes>(&row[16 * t]) ^ before);
  }
  const std::uint8_t* mark = marks;
  for (std::uint8_t* out = marks; const LanePlan::Group& group : groups) {
    std::array<Bytes, vectors> labels{};
    Bytes turned{};
    for (const NodeLanes* const end = node + group.height; node != end; ++node) {
      turned += 1;
#if SPINNEY_VECTOR_BYTES == 16 && !defined(__aarch64__)
      std::array<std::uint8_t, LanePlan::abreast> picked{};  // SSE2 has no shuffle
      for (std::size_t i = 0; tables > 0 && i < picked.size(); ++i) picked[i] = row[node->strip[i]];
#endif
#pragma GCC unroll 8
      for (std::size_t v = 0; v < vectors; ++v, mark += sizeof(Bytes)) {
        const std::size_t at = v * sizeof(Bytes);
#if SPINNEY_VECTOR_BYTES == 16 && !defined(__aarch64__)
        const auto bands = load<Bytes>(&picked[at]);
#else
        Bytes bands{};
        auto strip = load<Bytes>(&node->strip[at]);
#pragma GCC unroll 8
        for (std::size_t t = 0; t < tables; ++t, strip -= 16) bands ^= look_up(changes[t], strip);
#endif
        const auto above = bits_as<SignedBytes>(bands) > load<SignedBytes>(&node->cut[at]);
        // Only the last line waits for the node before. No label is 255 before the last node.
        const Bytes wanted =
            load<Bytes>(&node->from[at]) | (bits_as<Bytes>(above) ^ load<Bytes>(mark));
        labels[v] = labels[v] == wanted ? turned : labels[v];
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v, out += sizeof(Bytes)) store(out, labels[v]);
  }
}

/// Reads the marks of a slab's groups, and writes their trees' labels over the first of them.
inline void label_groups(const StripBytes& row, std::size_t strips,
                         std::span<const LanePlan::Group> groups, const NodeLanes* nodes,
                         std::uint8_t* marks) {
  if (strips == 0) return label_groups_with<0>(row, groups, nodes, marks);
#if SPINNEY_VECTOR_BYTES > 16 || defined(__aarch64__)
  if (strips <= 32) return label_groups_with<2>(row, groups, nodes, marks);
  if (strips <= 64) return label_groups_with<4>(row, groups, nodes, marks);
#endif
  label_groups_with<8>(row, groups, nodes, marks);
}
