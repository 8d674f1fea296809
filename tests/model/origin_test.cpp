#include <spinney/spinney.hpp>

#include "support/forests.hpp"
#include "support/models.hpp"

namespace test {

TEST_CASE("a model says which library made it, how, and under which loss", "[model]") {
  const Dataset data(Eigen::Vector3d(0, 1, 2), {0, 1, 1}, {.offsets = {0, 1, 2}});
  const Origin own = train(data, Quantile{0.9}, {.rounds = 1, .tree = {.l2 = 3}}).model.origin();
  CHECK((own.library == Library::spinney && own.method == TrainingMethod::boosting &&
         own.has_offsets));
  CHECK((own.loss().kind == LossKind::quantile && own.loss().parameter == 0.9));
  CHECK((own.l2 == 3.0 && own.learning_rate == 0.1));
  CHECK(grow_decision_tree(data).origin().method == TrainingMethod::impurity);

  const Origin forest = Model::load(peer_models + "forest-lightgbm-4.7.0.txt").origin();
  CHECK((forest.library == Library::lightgbm && forest.method == TrainingMethod::random_forest));
  CHECK((forest.loss().kind == LossKind::binary_log_loss && !forest.loss().parameter));
  const Origin cox = load_any_model(peer_models + "survival_cox-xgboost-3.4.2.json").origin();
  CHECK((cox.library == Library::xgboost && cox.loss().kind == LossKind::cox));
  CHECK(cox.loss().name == "survival:cox");
}

TEST_CASE("setting an origin changes only the notes that differ", "[model]") {
  Forest forest = random_forest(1, 1, 1, 3);
  forest.attributes = {{"l2", "anything"}, {"mine", "kept"}, {"offset_0", "a"}, {"offset_1", "b"}};
  Origin origin = origin_of(forest);
  CHECK(!origin.l2);
  origin.offset_columns = {"c"};
  set_origin(forest, origin);
  CHECK((forest.attributes == std::map<std::string, std::string>{
                                  {"l2", "anything"}, {"mine", "kept"}, {"offset_0", "c"}}));
}

TEST_CASE("the audit refuses a model that it does not recognise", "[model]") {
  const auto check = [](const std::function<void(Forest&)>& change) {
    Forest forest = random_forest(1, 1, 3, 3);
    const Eigen::MatrixXd X = Eigen::MatrixXd::Ones(2, 5);
    CHECK(audit_gain(Model(forest), {X, {0, 1}}).rounds.size() == 3);
    change(forest);
    check_error(ErrorCode::invalid_model, {"does not recognise"}, [&] {
      return audit_gain(Model(forest), {X, {0, 1}}, BinaryLogLoss{});
    });
  };
  check([](Forest& forest) { forest.attributes["grown_by"] = "a later method"; });
  check([](Forest& forest) { forest.places = {{0, 0}, {1, 0}, {1, 0}}; });
}

}  // namespace test
