inline void apply_masks(const MaskTables& tables, const MaskTables::List* lists, std::size_t count,
                        Tile* standing) {
  const Tile* masks = tables.masks.data();
  const std::uint32_t* entries = tables.entries.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t* next = entries + lists[i].first;
    for (const std::uint32_t* const end = next + lists[i].tiles; next != end; ++next) {
      const std::uint32_t entry = *next;
      std::uint64_t* tile = standing[entry % MaskTables::slab_tiles].words.data();
      const std::uint64_t* mask = masks[entry / MaskTables::slab_tiles].words.data();
#pragma GCC unroll 4
      for (std::size_t w = 0; w < 8; w += lanes) {
        store(tile + w, load<Uint64s>(tile + w) & load<Uint64s>(mask + w));
      }
    }
  }
}
