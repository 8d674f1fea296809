// Python's functions of arrays, as a loss and as a metric of the library.

#include <functional>
#include <spinney/loss/any_loss.hpp>
#include <utility>

#include "binding.hpp"

namespace binding {
namespace {

/// Rows x columns, copied so that Python may keep or change it.
Eigen::MatrixXd matrix_of(std::span<const double> values, std::size_t columns) {
  const auto width = static_cast<Eigen::Index>(columns);
  return Eigen::MatrixXd::Map(values.data(), std::ssize(values) / width, width);
}

/// A function of the labels, the scores, the weights and the groups' starts. The last two are
/// empty if the rows have none. nanobind takes the interpreter's lock to call, copy or destroy it.
template <class Result>
using OfRows = std::function<Result(Eigen::MatrixXd, Eigen::MatrixXd, Eigen::MatrixXd,
                                    std::vector<std::size_t>)>;

template <class Result>
Result call(const OfRows<Result>& function, const spinney::Targets& rows, Eigen::MatrixXd scores) {
  return function(matrix_of(rows.labels, rows.columns), std::move(scores),
                  matrix_of(rows.weights, 1), {rows.group_starts.begin(), rows.group_starts.end()});
}

/// A `WholeLoss`, so that Python is called once a round. It has the shape, the link and the metric
/// of the built-in loss whose place it takes.
struct FunctionLoss {
  using Derivatives = std::pair<Eigen::MatrixXd, Eigen::MatrixXd>;

  OfRows<Derivatives> function;
  spinney::AnyLoss like;

  [[nodiscard]] int outputs() const { return like.outputs(); }
  [[nodiscard]] int targets() const { return like.targets(); }
  [[nodiscard]] spinney::Link link() const { return like.link(); }
  [[nodiscard]] spinney::Metric metric() const { return like.metric(); }

  [[nodiscard]] auto on_rows(const spinney::Targets& rows) const {
    return [*this, rows](std::span<const double> scores, std::span<spinney::Derivatives> out) {
      const auto [g, h] = call(function, rows, matrix_of(scores, like.outputs()));
      if (g.size() != std::ssize(out) || h.size() != std::ssize(out)) {
        throw nb::value_error("the loss must give a gradient and a hessian for each score");
      }
      for (Eigen::Index i = 0; i < g.size(); ++i) out[i] = {g(i), h(i)};
    };
  }
};

/// A `WholeMetric` that sees all of a row's labels at once.
struct FunctionMetric {
  static constexpr bool higher_is_better = false;

  std::string name;
  OfRows<double> function;
  int label_columns;

  [[nodiscard]] int targets() const { return label_columns; }

  [[nodiscard]] double of_all(spinney::Predictions p, const spinney::Targets& rows) const {
    using Index = Eigen::Index;
    const Eigen::OuterStride<> stride(static_cast<Index>(p.output_stride));
    return call(function, rows,
                Eigen::MatrixXd::Map(p.data, static_cast<Index>(p.rows),
                                     static_cast<Index>(p.outputs), stride));
  }
};

}  // namespace

void bind_functions(nb::module_& module) {
  module.def("loss_of_function",
             [](OfRows<FunctionLoss::Derivatives> function, const spinney::AnyLoss& like) {
               return spinney::AnyLoss(FunctionLoss{std::move(function), like});
             });
  module.def("metric_of_function", [](std::string name, OfRows<double> function,
                                      const spinney::AnyLoss& loss) {
    return spinney::Metric(FunctionMetric{std::move(name), std::move(function), loss.targets()});
  });
}

}  // namespace binding
