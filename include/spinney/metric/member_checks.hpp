#pragma once

// Compile errors that name the member of a metric that is missing, or that would be passed over
// because it cannot be used as metric/concepts.hpp describes it.

#include <concepts>
#include <span>
#include <string>

#include "spinney/metric/concepts.hpp"

/// Whether `Type` has a public member of this name. The call finds one that is overloaded.
#define SPINNEY_HAS_MEMBER(Type, member, arguments) \
  ((requires { &Type::member; }) || (requires(Type own) { own.member arguments; }))

namespace spinney::detail {

using DoubleSpan = std::span<const double>;

template <class M>
concept HasOfRow = SPINNEY_HAS_MEMBER(M, of_row, (DoubleSpan{}, 0.0));
template <class M>
concept HasOfGroup = SPINNEY_HAS_MEMBER(M, of_group, (DoubleSpan{}, DoubleSpan{}));
template <class M>
concept HasOfAll = SPINNEY_HAS_MEMBER(M, of_all, (Predictions{}, Targets{}));
template <class T>
concept HasTargets = SPINNEY_HAS_MEMBER(T, targets, ());

/// A type with some of a metric's members, but not all that it needs.
template <class M>
concept IncompleteMetric = (HasOfRow<M> || HasOfGroup<M> || HasOfAll<M>)&&!AnyFormOfMetric<M>;

template <class M, class Result>
Result name_missing_metric_member() {
  static_assert(
      requires(const M metric) { std::string(metric.name); },
      "a metric needs the data member `std::string name`");
  static_assert(
      requires(const M metric) { bool(metric.higher_is_better); },
      "a metric needs the data member `bool higher_is_better`");
  static_assert(
      !HasOfRow<M> || requires(const M metric) { metric.finish(0.0); },
      "this metric needs `double finish(double mean) const`");
  static_assert(std::copy_constructible<M>, "a metric must be copyable");
  static_assert(!HasOfRow<M>,
                "this metric needs `double of_row(std::span<const double> predictions, double "
                "label) const`, or a span of labels and `int targets() const`");
  static_assert(!HasOfGroup<M>,
                "this metric needs `double of_group(std::span<const double> predictions, "
                "std::span<const double> labels) const`");
  static_assert(!HasOfAll<M>,
                "this metric needs `double of_all(const Predictions&, const Targets&) const`");
  __builtin_unreachable();
}

template <class M>
constexpr void check_optional_metric_members() {
  constexpr bool takes_span = !RowMetric<M> && requires(const M metric) { metric.targets(); };
  static_assert(RowMetric<M> || takes_span || !HasTargets<M>,
                "a metric's targets must be `int targets() const`");
  if constexpr (takes_span) {
    static_assert(
        !SPINNEY_HAS_MEMBER(M, accepts, (DoubleSpan{}, 1)) ||
            requires(const M metric) { metric.accepts(DoubleSpan{}, 1); },
        "this metric's accepts must be `bool accepts(std::span<const double> labels, int "
        "outputs) const`");
  } else {
    static_assert(
        !SPINNEY_HAS_MEMBER(M, accepts, (0.0, 1)) ||
            requires(const M metric) { metric.accepts(0.0, 1); },
        "this metric's accepts must be `bool accepts(double label, int outputs) const`");
  }
  static_assert(
      !requires(M metric) { metric.reads_raw_scores(); },
      "a metric's reads_raw_scores must be the data member `bool reads_raw_scores`");
  static_assert(
      !requires(M metric) { metric.spans_ranks(); },
      "a metric's spans_ranks must be the data member `bool spans_ranks`");
}

}  // namespace spinney::detail
