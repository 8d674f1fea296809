#pragma once

// Compile errors that name the member of a loss that is missing, or that would be passed over
// because it cannot be called as loss/concepts.hpp describes it.

#include <concepts>
#include <span>
#include <string>
#include <type_traits>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/member_checks.hpp"

namespace spinney::detail {

template <class L>
concept HasDerivatives = SPINNEY_HAS_MEMBER(L, derivatives, (0.0, 0.0));
template <class L>
concept HasValue = std::is_member_function_pointer_v<decltype(&L::value)>;
template <class L>
concept HasGroupDerivatives = requires {
  &L::group_derivatives;
};
template <class L>
concept HasOnRows = requires {
  &L::on_rows;
};

/// A type with some of a loss's members, but not all that it needs.
template <class L>
concept IncompleteLoss = (HasDerivatives<L> || HasValue<L> || HasGroupDerivatives<L> ||
                          HasOnRows<L>)&&!Loss<L>;

/// The members that `L` does have tell which form of loss was meant.
template <class L, class Result>
Result name_missing_member() {
  using Out = std::span<Derivatives>;
  constexpr bool has_targets = requires(const L loss) { int(loss.targets()); };
  static_assert(std::copy_constructible<L>, "a loss must be copyable");
  if constexpr (HasGroupDerivatives<L> || HasOnRows<L>) {
    static_assert(
        requires(const L loss) { loss.metric(); }, "this loss needs `metric() const`");
    static_assert(!HasGroupDerivatives<L>,
                  "this loss needs `void group_derivatives(std::span<const double> scores, "
                  "std::span<const double> labels, std::span<Derivatives> out) const`");
    static_assert(!HasOnRows<L> || has_targets, "this loss needs `int targets() const`");
    static_assert(!HasOnRows<L>,
                  "this loss needs `on_rows(const Targets&) const`, which gives a function of "
                  "(std::span<const double> scores, std::span<Derivatives> out)");
  } else if constexpr (
      requires(L loss) { loss.value(DoubleSpan{}, 0.0); } ||
      requires(L loss) { loss.derivatives(DoubleSpan{}, 0.0, Out{}); }) {
    static_assert(
        requires(const L loss) { int(loss.outputs()); }, "this loss needs `int outputs() const`");
    static_assert(
        requires(const L loss) { double(loss.value(DoubleSpan{}, 0.0)); },
        "this loss needs `double value(std::span<const double> scores, double label) const`");
    static_assert(Loss<L>,
                  "this loss needs `void derivatives(std::span<const double> scores, double label, "
                  "std::span<Derivatives> out) const`");
  } else if constexpr (
      requires(L loss) { loss.value(0.0, DoubleSpan{}); } ||
      requires(L loss) { loss.derivatives(0.0, DoubleSpan{}); }) {
    static_assert(has_targets, "this loss needs `int targets() const`");
    static_assert(
        requires(const L loss) { double(loss.value(0.0, DoubleSpan{})); },
        "this loss needs `double value(double score, std::span<const double> labels) const`");
    static_assert(Loss<L>,
                  "this loss needs `Derivatives derivatives(double score, std::span<const double> "
                  "labels) const`");
  } else {
    static_assert(
        requires(const L loss) { double(loss.value(0.0, 0.0)); },
        "this loss needs `double value(double score, double label) const`");
    static_assert(Loss<L>,
                  "this loss needs `Derivatives derivatives(double score, double label) const`");
  }
  __builtin_unreachable();
}

/// A member of this name must be one that `applies` to the loss's form, and that a const loss can
/// call with `arguments`.
#define SPINNEY_CHECK_OPTIONAL(member, arguments, applies, signature)                 \
  static_assert(!SPINNEY_HAS_MEMBER(L, member, arguments) ||                          \
                    ((applies) && requires(const L loss) { loss.member arguments; }), \
                "the loss's " #member " must be " signature)

template <Loss L>
constexpr void check_optional_members() {
  constexpr bool takes_span = !PointLoss<L> && !GroupLoss<L>;
  SPINNEY_CHECK_OPTIONAL(link, (), true, "`Link link() const`");
  SPINNEY_CHECK_OPTIONAL(label_rule, (), true, "`std::string label_rule() const`");
  SPINNEY_CHECK_OPTIONAL(metric, (), true, "`metric() const`");
  SPINNEY_CHECK_OPTIONAL(max_move, (), true, "`double max_move() const`");
  SPINNEY_CHECK_OPTIONAL(min_rows_by_hessian, (), true, "`bool min_rows_by_hessian() const`");
  SPINNEY_CHECK_OPTIONAL(start_scores, (std::declval<const Targets&>()), true,
                         "`start_scores(const Targets&) const`");
  SPINNEY_CHECK_OPTIONAL(linear_beyond, (), ScalarLoss<L>,
                         "`double linear_beyond() const`, in a scalar loss");
  if constexpr (!requires(const L loss) { std::string(loss.name); }) {
    SPINNEY_CHECK_OPTIONAL(name, (), true, "`std::string name() const`");
  }
  if constexpr (takes_span) {
    SPINNEY_CHECK_OPTIONAL(accepts, (DoubleSpan{}), true,
                           "`bool accepts(std::span<const double> labels) const`");
    SPINNEY_CHECK_OPTIONAL(outputs, (), true, "`int outputs() const`");
  } else {
    SPINNEY_CHECK_OPTIONAL(accepts, (0.0), true, "`bool accepts(double label) const`");
  }
  if constexpr (VectorLoss<L>) {
    SPINNEY_CHECK_OPTIONAL(leaf_quantile, (0), true, "`double leaf_quantile(int output) const`");
  } else {
    SPINNEY_CHECK_OPTIONAL(leaf_quantile, (), ScalarLoss<L>,
                           "`double leaf_quantile() const`, in a scalar loss");
  }
}

#undef SPINNEY_CHECK_OPTIONAL

}  // namespace spinney::detail
