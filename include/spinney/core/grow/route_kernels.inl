// Sending rows left or right a vector at a time: see route.hpp.

inline void sweep_rows(std::span<const Sweep> sweeps, std::uint8_t root, Range rows,
                       std::uint8_t* leaves) {
  std::memset(leaves, root, round_up(rows.size(), sizeof(Bytes)));
  for (const Sweep sweep : sweeps) {
    const std::uint8_t* codes = sweep.column + rows.begin;
    const Bytes to = Bytes{} + sweep.to;
    if (sweep.right.size() == 0) {
      for (std::size_t i = 0; i < rows.size(); i += sizeof(Bytes)) {
        const auto leaf = load<Bytes>(leaves + i);
        const Bytes stays = is_in(sweep.left, load<Bytes>(codes + i)) | (leaf ^ sweep.from);
        store(leaves + i, stays == 0 ? to : leaf);
      }
      continue;
    }
    const auto last = static_cast<std::uint8_t>(sweep.right.end - 1);
    const auto most = static_cast<std::uint8_t>(sweep.right.size() - 1);
#pragma GCC unroll 2
    for (std::size_t i = 0; i < rows.size(); i += sizeof(Bytes)) {
      const auto leaf = load<Bytes>(leaves + i);
      const Bytes side = last - load<Bytes>(codes + i) <= most ? to : leaf;
      store(leaves + i, leaf == sweep.from ? side : leaf);
    }
  }
}

inline void add_leaf_values(std::span<const double> values, std::span<const std::uint8_t> leaves,
                            double* scores) {
  std::size_t i = 0;
#if SPINNEY_VECTOR_BYTES == 64
  const auto* table = reinterpret_cast<const std::int64_t*>(values.data());
  for (; i + lanes <= leaves.size() && values.size() <= 64; i += lanes) {
    // Each lane takes its own byte of the eight.
    const Uint64s eight = Uint64s{} + load<std::uint64_t>(&leaves[i]);
    const auto index = bits_as<Int64s>(eight >> 8 * lane_numbers<Uint64s>() & 0xff);
    store(scores + i,
          load<Doubles>(scores + i) + bits_as<Doubles>(pick(table, values.size(), index)));
  }
#endif
  for (; i < leaves.size(); ++i) scores[i] += values[leaves[i]];
}

inline void mark_codes(const CodeSet set, const std::uint8_t* codes, std::size_t count,
                       std::uint32_t* marks) {
  auto* bytes = reinterpret_cast<char*>(marks);
  for (std::size_t i = 0; i < count; i += sizeof(Bytes)) {
    store(bytes + i / 8, nonzero_lanes(is_in(set, load<Bytes>(codes + i))));
  }
}

/// The marks of a vector of nearby rows all lie in one vector of words, so a permutation picks
/// them out where scattered rows would need a load each.
inline std::size_t divide_by_marks(std::span<Row> rows, const std::uint32_t* marks, Row* right) {
  constexpr std::size_t width = 2 * lanes;
  Row* const data = rows.data();
  const Row first = data[0];
  Row* left = data;
  const auto divide_singly = [&](Row row) {
    const std::size_t marked = is_marked(marks, row - first);
    *left = *right = row;
    left += marked;
    right += 1 - marked;
  };
  std::size_t i = 0;
  for (; i + width <= rows.size(); i += width) {
    const std::uint32_t word = (data[i] - first) / 32;
    if ((data[i + width - 1] - first) / 32 - word >= width) {
      for (std::size_t j = 0; j < width; ++j) divide_singly(data[i + j]);
      continue;
    }
    const auto numbers = load<Uint32s>(data + i);
    const Uint32s bit = numbers - first;
    const Uint32s words = permute(load<Uint32s>(marks + word), (bit >> 5) - word);
    const unsigned marked = negative_lanes(bits_as<Int32s>(words << (~bit & 31)));
    left = store_selected(left, numbers, marked);
    right = store_selected(right, numbers, marked ^ ((1U << width) - 1));
  }
  for (; i < rows.size(); ++i) divide_singly(data[i]);
  return static_cast<std::size_t>(left - data);
}

/// All of a vector's codes are fetched before any row is stored, so their cache misses overlap.
template <class Code>
std::size_t divide_by_codes(std::span<Row> rows, const Code* column, const std::uint8_t* goes_left,
                            Row* right) {
  constexpr std::size_t width = 2 * lanes;
  Row* const data = rows.data();
  Row* left = data;
  std::size_t i = 0;
  for (; i + width <= rows.size(); i += width) {
    unsigned marked = 0;
#pragma GCC unroll 16
    for (std::size_t j = 0; j < width; ++j) marked |= unsigned{goes_left[column[data[i + j]]]} << j;
    const auto numbers = load<Uint32s>(data + i);
    left = store_selected(left, numbers, marked);
    right = store_selected(right, numbers, marked ^ ((1U << width) - 1));
  }
  for (; i < rows.size(); ++i) {
    const Row row = data[i];
    const std::size_t marked = goes_left[column[row]];
    *left = *right = row;
    left += marked;
    right += 1 - marked;
  }
  return static_cast<std::size_t>(left - data);
}
