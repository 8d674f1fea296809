inline void apply_masks(const MaskTables& tables, std::span<const MaskTables::List> lists,
                        Tile* standing) {
  const Tile* masks = tables.masks.data();
  const std::uint32_t* entries = tables.entries.data();
  for (const MaskTables::List list : lists) {
    for (const std::uint32_t entry : std::span(entries + list.first, list.tiles)) {
      std::uint64_t* tile = standing[entry % MaskTables::slab_tiles].words.data();
      const std::uint64_t* mask = masks[entry / MaskTables::slab_tiles].words.data();
#pragma GCC unroll 4
      for (std::size_t w = 0; w < 8; w += lanes) {
        store(tile + w, load<Uint64s>(tile + w) & load<Uint64s>(mask + w));
      }
    }
  }
}
