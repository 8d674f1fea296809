#include <spinney/train.hpp>

#include "contender.hpp"

namespace bench {
namespace {

spinney::Model fit(const Workload& workload, const spinney::TrainOptions& options,
                   const spinney::Execution& execution) {
  const spinney::Dataset data = with_matrix(workload.train, [&](const auto& X) {
    return spinney::Dataset(X, workload.train.labels, {.categorical = workload.categorical},
                            execution);
  });
  const auto fit_with = [&](const auto& loss) {
    return spinney::train(data, loss, options, execution).model;
  };
  if (workload.classes == 0) return fit_with(spinney::SquaredError{});
  if (workload.classes == 2) return fit_with(spinney::BinaryLogLoss{});
  return fit_with(spinney::Softmax{workload.classes});
}

}  // namespace

Contender spinney_contender(const std::string& name, const spinney::Execution& execution,
                            const spinney::TrainOptions& options) {
  return {name, [=](const Workload& workload, int rounds) -> Trained {
            spinney::TrainOptions own = options;
            own.rounds = rounds;
            own.tree.max_leaves = workload.leaves;
            const spinney::Model model = fit(workload, own, execution);
            return {[model, &workload](int first_rounds) {
              return with_matrix(workload.test,
                                 [&](const auto& X) { return model.predict(X, {first_rounds}); });
            }};
          }};
}

double test_loss(const Workload& workload, const Eigen::MatrixXd& predictions) {
  const auto metric = workload.classes == 0 ? spinney::Metric(spinney::Rmse{}) : spinney::LogLoss{};
  return spinney::evaluate(metric, predictions, workload.test.labels);
}

}  // namespace bench
