#include <spinney/spinney.hpp>

#include "support/catch.hpp"

namespace test {

TEST_CASE("each built-in loss is found again by its short name, and by the name that models note",
          "[loss]") {
  const auto kind = static_cast<LossKind>(GENERATE(range(1, 15)));
  const AnyLoss loss = make_loss(kind, {0.25, 2.5, 1.25, 7, false, {}, {}, 0.5}, 3);
  CAPTURE(loss.name());
  CHECK(loss_kind(name(kind)) == kind);
  CHECK(loss.link() == detail::names_of(kind).link);
  const NamedLoss noted = Origin{.own_loss = loss.name()}.loss();
  LossParameters parameters;
  CHECK(parameters.adopt(noted));
  CHECK(make_loss(noted.kind, parameters, 3).name() == loss.name());
}

TEST_CASE("other libraries' names give the same losses, and unknown names give none", "[loss]") {
  CHECK(loss_kind("count:poisson") == LossKind::poisson);
  CHECK(loss_kind("multiclassova") == LossKind::one_against_all);
  for (const char* unknown : {"fair", "", "l2 mse"}) CHECK(loss_kind(unknown) == LossKind::other);
  CHECK(!LossParameters{}.adopt({"quantile", LossKind::quantile}));
  check_error(ErrorCode::invalid_option, {"built-in"}, [] { return make_loss(LossKind::other); });
}

TEST_CASE("each listed metric can be made by name", "[loss]") {
  for (const std::string_view listed : detail::words_of(metric_names)) {
    CHECK(make_metric(listed.substr(0, listed.find('['))));
  }
  CHECK(evaluate(*make_metric("mse"), Eigen::Vector2d(1, 5), {2, 2}) == 5);
  CHECK(evaluate(*make_metric("error"), Eigen::Vector4d(0.1, 0.9, 0.9, 0.9), {0, 1, 1, 0}) == 0.25);
  CHECK(!make_metric("error")->higher_is_better());
  CHECK(make_metric("ndcg@5")->name() == "NDCG@5");
  for (const char* unknown : {"ndcg@", "ndcg@1.5", "rmse@2", "r2d2"}) CHECK(!make_metric(unknown));
}

}  // namespace test
