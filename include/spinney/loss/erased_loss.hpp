#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/loss/chunk.hpp"
#include "spinney/loss/member_checks.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney {

struct BinaryLogLoss;
class Softmax;
struct SquaredError;

namespace detail {

/// A loss without its type. The loss is inlined into loops over many rows, and all that follows is
/// compiled once. From here on a row may have several labels.
struct ErasedLoss {
  using Values = std::span<const double>;
  /// It derives g and h from all the rows' scores. Both spans are rows x outputs, output by output.
  using DeriveAll = std::function<void(Values, std::span<Derivatives>)>;

  template <Loss L>
  [[gnu::cold]] explicit ErasedLoss(const L& loss)
      : name(name_of(loss)),
        link(link_of(loss)),
        outputs(outputs_of(loss)),
        label_rule(label_rule_of(loss)),
        metric(metric_of(loss)),
        is_softmax(std::is_same_v<L, Softmax>),
        is_canonical(is_softmax || std::is_same_v<L, BinaryLogLoss> ||
                     std::is_same_v<L, SquaredError>),
        has_start(requires(const Targets& all) { loss.start_scores(all); }) {
    check_optional_members<L>();
    check_option(outputs >= 1, "the loss's outputs", "at least 1", outputs);
    start_scores = [loss](const Targets& all) { return start_scores_of(loss, all); };
    if constexpr (!PointLoss<L> && !GroupLoss<L>) {
      take_span(loss);
    } else {
      count_accepted = [loss](Values labels) {
        std::size_t count = 0;
        while (count < labels.size() && math::is_finite(labels[count]) &&
               accepts_label(loss, labels[count]))
          ++count;
        return count;
      };
    }
    if constexpr (GroupLoss<L>) {
      derive_group = [loss](Values scores, Values labels, std::span<Derivatives> out) {
        loss.group_derivatives(scores, labels, out);
      };
    }
    if constexpr (PointLoss<L>) {
      derive = [loss](const Chunk& chunk) { derive_chunk(loss, chunk); };
      value = [loss](Values scores, Values labels) { return value_of(loss, scores, labels[0]); };
    }
    if constexpr (ScalarLoss<L> && requires { loss.leaf_quantile(); }) {
      leaf_quantiles.push_back(loss.leaf_quantile());
    } else if constexpr (VectorLoss<L> && requires { loss.leaf_quantile(0); }) {
      for (int k = 0; k < outputs; ++k) leaf_quantiles.push_back(loss.leaf_quantile(k));
    }
    for (const double level : leaf_quantiles) {
      check_option(level > 0 && level < 1, "the loss's leaf_quantile", "above 0 and below 1",
                   level);
    }
    if constexpr (ScalarLoss<L> && requires { loss.linear_beyond(); }) {
      linear_beyond = loss.linear_beyond();
      check_option(*linear_beyond > 0, "the loss's linear_beyond", "above 0", *linear_beyond);
    }
    if constexpr (requires { loss.min_rows_by_hessian(); }) {
      min_rows_by_hessian = loss.min_rows_by_hessian();
    }
    if constexpr (requires { loss.max_move(); }) {
      max_move = loss.max_move();
      check_option(*max_move > 0, "the loss's max_move", "above 0", *max_move);
    }
    if constexpr (ScaleCanBeFitted<L>) {
      if (loss.has_scale()) return;
      fitted_to = [loss](const NamedLoss& trained) { return ErasedLoss(loss.fitted_to(trained)); };
    }
  }

  [[nodiscard]] bool is_for_groups() const { return static_cast<bool>(derive_group); }
  /// Whether each row has the loss by itself.
  [[nodiscard]] bool is_by_row() const { return static_cast<bool>(derive); }
  /// Whether it takes a row's labels together.
  [[nodiscard]] bool takes_span() const { return static_cast<bool>(accepts_span); }
  [[nodiscard]] bool refits_leaves() const { return !leaf_quantiles.empty(); }

  /// Returns the targets with only the column of labels that this output predicts.
  [[nodiscard]] Targets targets_of(std::size_t output, const Targets& all) const {
    return all.column(targets == outputs ? output : 0);
  }

  std::string name;
  Link link;
  int outputs;
  /// It takes this many labels for each row.
  int targets = 1;
  std::string label_rule;
  Metric metric;
  /// The gain audit has a faster path for softmax.
  bool is_softmax;
  /// Whether it is the squared error or a log loss on one label, whose g is link(F) - y.
  bool is_canonical;
  /// Without start scores of its own, it starts at 0 whatever the offsets.
  bool has_start;
  /// If the leaves are refitted, this has the quantile of each output.
  std::vector<double> leaf_quantiles;
  std::optional<double> linear_beyond;
  std::optional<double> max_move;
  bool min_rows_by_hessian = false;

  Closure<std::vector<double>(const Targets&)> start_scores;
  /// It counts the labels before the first that the loss refuses.
  Closure<std::size_t(Values)> count_accepted;
  Closure<void(const Chunk&)> derive;
  /// It gives the loss of one row, from its scores and labels.
  Closure<double(Values, Values)> value;
  Closure<void(Values, Values, std::span<Derivatives>)> derive_group;
  Closure<bool(Values)> accepts_span;
  /// If set, it throws where the columns of labels as a whole are not what the loss takes.
  Closure<void(const Targets&)> check_columns;
  /// Only a `WholeLoss` has this.
  Closure<DeriveAll(const Targets&)> on_rows;
  /// Only a loss whose scale is still to be fitted has this.
  Closure<ErasedLoss(const NamedLoss&)> fitted_to;

 private:
  template <Loss L>
  void take_span(const L& loss) {
    targets = loss.targets();
    check_option(targets >= 1, "the loss's targets", "at least 1", targets);
    count_accepted = [](Values labels) { return labels.size(); };  // none is judged alone
    accepts_span = [loss](Values labels) { return accepts_label(loss, labels); };
    if constexpr (requires { loss.check_columns(Targets{}); })
      check_columns = [loss](const Targets& all) { loss.check_columns(all); };
    if constexpr (SpanLoss<L>) {
      derive = [loss](const Chunk& chunk) { derive_span_chunk(loss, chunk); };
      value = [loss](Values scores, Values labels) { return loss.value(scores[0], labels); };
    } else {
      on_rows = [loss](const Targets& all) { return DeriveAll(loss.on_rows(all)); };
    }
  }
};

}  // namespace detail

}  // namespace spinney
