/// Moves the leaves among `count` places to `finished`, and closes up the steps. Returns the number
/// of steps. Both arrays have a vector's room to spare.
inline std::size_t retire_leaves(std::uint32_t* places, std::size_t count,
                                 std::uint32_t* finished) {
  constexpr std::size_t width = 2 * lanes;
  std::uint32_t* steps_end = places;
  for (std::size_t i = 0; i < count; i += width) {
    const auto group = load<Uint32s>(places + i);
    const unsigned in_use = (1U << std::min(width, count - i)) - 1;
    const unsigned leaves = negative_lanes(bits_as<Int32s>(group));
    finished = store_selected(finished, ~group, leaves & in_use);
    steps_end = store_selected(steps_end, group, ~leaves & in_use);
  }
  return static_cast<std::size_t>(steps_end - places);
}
