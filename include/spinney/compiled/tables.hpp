#pragma once

#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/core/table.hpp"

/// Every view that `with_table` can make.
// clang-format off
#define SPINNEY_FOR_EACH_TABLE(use)             \
  use(detail::DenseTable<float>)                \
  use(detail::DenseTable<double>)               \
  use(detail::SparseTable<float, int>)          \
  use(detail::SparseTable<double, int>)         \
  use(detail::SparseTable<float, Eigen::Index>) \
  use(detail::SparseTable<double, Eigen::Index>)
// clang-format on
