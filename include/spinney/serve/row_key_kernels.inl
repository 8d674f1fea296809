/// Fills every slot. The last vector overlaps the one before it, so as to stay within the row.
template <class Real>
inline void write_row_keys(const Real* row, std::size_t features, RowKey<Real>* slots) {
  using Keys = std::conditional_t<sizeof(Real) == 4, Int32s, Int64s>;
  using RowKeys = std::conditional_t<sizeof(Real) == 4, Uint32s, Uint64s>;
  constexpr std::size_t width = sizeof(Keys) / sizeof(Real);
  if (features < width) {
    const KeysOnDemand<const Real*> keys{row, features};
    for (std::size_t slot = 0; slot < 2 * features; ++slot) slots[slot] = keys[slot];
    return;
  }
  for (std::size_t next = 0; next < features; next += width) {
    const std::size_t j = std::min(next, features - width);
    const auto bits = load<Keys>(row + j);
    const Keys size = bits & highest_key<Real>;
    const auto keys = bits_as<RowKeys>(bits < 0 ? -size : size);
    store(slots + key_slot(j, false, features), keys + row_key<Real>(0, false));
    store(slots + key_slot(j, true, features), keys + row_key<Real>(0, true));
  }
}
