#include <spinney/fit/auto/auto_train.hpp>
#include <spinney/train.hpp>

#include "contender.hpp"
#include "spinney_training.hpp"

namespace bench {

Contender spinney_contender(const std::string& name, const spinney::Execution& execution,
                            const spinney::TrainOptions& options) {
  return {name, [=](const Workload& workload, int rounds) -> Trained {
            spinney::TrainOptions own = options;
            own.rounds = rounds;
            own.tree.max_leaves = workload.leaves;
            const spinney::Model model =
                spinney::train(dataset_of(workload, execution), loss_of(workload), own, execution)
                    .model;
            return {[model, &workload](int first_rounds) {
              return with_matrix(workload.test,
                                 [&](const auto& X) { return model.predict(X, {first_rounds}); });
            }};
          }};
}

Contender auto_contender(const spinney::Execution& execution) {
  return {"auto_train", [=](const Workload& workload, int /*rounds*/) -> Trained {
            const spinney::Model model = with_matrix(workload.train, [&](const auto& X) {
              return spinney::auto_train(X, workload.train.labels, loss_of(workload),
                                         {.categorical = workload.categorical}, {}, execution)
                  .model;
            });
            return {[model, &workload](int /*rounds*/) {
              return with_matrix(workload.test, [&](const auto& X) { return model.predict(X); });
            }};
          }};
}

double test_loss(const Workload& workload, const Eigen::MatrixXd& predictions) {
  const auto metric = workload.classes == 0 ? spinney::Metric(spinney::Rmse{}) : spinney::LogLoss{};
  return spinney::evaluate(metric, predictions, workload.test.labels);
}

}  // namespace bench
