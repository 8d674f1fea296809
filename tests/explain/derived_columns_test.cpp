// Explanations of a model with derived columns, beside those of the same trees on a wider table.

#include <array>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/heap.hpp"

namespace test {
namespace {

/// Its trees ask about the three inputs and the five columns that follow from them.
struct DerivingModel {
  Forest wide = random_forest(3, 3, 4, 15, 8);
  Forest narrow = wide;
  Eigen::MatrixXd all = Eigen::MatrixXd(70, 8);
  Eigen::VectorXd y = Eigen::VectorXd(70);

  DerivingModel() {
    narrow.schema.features.resize(3);
    narrow.derived = {{"z(x0)", Derivation::standard, {0}, {-9, 9, 1, 1}},
                      {"z(x1)", Derivation::standard, {1}, {-9, 9, 2, 1}},
                      {"<line>", Derivation::linear, {3, 4}, {1, -2, 0.5}},
                      {"x1/x2", Derivation::ratio, {1, 2}},
                      {"mean(x0, x2)", Derivation::lookup, {0, 2}, {3, -1, 1}, {1, 2}}};
    for (int i = 0; i < all.rows(); ++i) {
      all.row(i).head(3) << i % 5, i % 7, i % 4;
      y[i] = i % 3;
    }
    all(3, 1) = math::nan;
    detail::derive_columns(narrow.derived, 3, all.data(), 70, 70);
  }

  /// `share` is the first source's, of the linear column.
  static Eigen::RowVector3d by_input(const Eigen::RowVectorXd& v, double share) {
    return {v[0] + v[3] + share * v[5] + v[7] / 2, v[1] + v[4] + (1 - share) * v[5] + v[6] / 2,
            v[2] + v[6] / 2 + v[7] / 2};
  }
};

}  // namespace

TEST_CASE("a derived column's SHAP value goes to its sources", "[explain]") {
  const DerivingModel both;
  const Model model(both.narrow);
  const Eigen::MatrixXd X = both.all.leftCols(3);
  const Eigen::MatrixXd values = shap_values(model, X);
  const Eigen::MatrixXd wide = shap_values(Model(both.wide), both.all);
  const Eigen::MatrixXd raw = model.predict(X, {.raw = true});
  Explainer explainer(model);
  for (int i = 0; i < X.rows(); ++i) {
    const double a = both.all(i, 3);
    const double b = -2 * both.all(i, 4);
    const double whole = (a + b) * (a + b) + 0.1 * (a * a + b * b);
    const double share = whole == 0 ? 0.5 : (a * (a + b) + 0.1 * a * a) / whole;
    for (int k = 0; k < 3; ++k) {
      const auto expected = DerivingModel::by_input(wide.row(i).segment(9 * k, 8), share);
      CHECK((values.row(i).segment(4 * k, 3) - expected).norm() < 1e-12);
      CHECK(std::abs(values.row(i).segment(4 * k, 4).sum() - raw(i, k)) < 1e-12);
    }
    const std::array row{X(i, 0), X(i, 1), X(i, 2)};
    const HeapWatch heap;
    const std::span<const double> alone = explainer.shap_values(row);
    const auto allocations = heap.allocations();
    CHECK((allocations == 0 && Eigen::RowVectorXd::Map(alone.data(), 12) == values.row(i)));
  }
  check_error(ErrorCode::invalid_model, {"interactions", "derived columns"},
              [&] { return shap_interactions(model, X); });
}

TEST_CASE("importances, the audit and the report know derived columns", "[explain]") {
  DerivingModel both;
  const Model model(both.narrow);
  const Model wide(both.wide);
  const Eigen::MatrixXd X = both.all.leftCols(3);
  const auto check = [](const Importance& found, const Importance& by_column) {
    const auto gap = [](const std::vector<double>& own, const std::vector<double>& all) {
      REQUIRE(own.size() == 3);
      const auto expected = DerivingModel::by_input(Eigen::RowVectorXd::Map(all.data(), 8), 0.2);
      return (Eigen::RowVector3d(own.data()) - expected).norm();
    };
    CHECK(gap(found.overall, by_column.overall) < 1e-12);
    CHECK(gap(found.by_output[2], by_column.by_output[2]) < 1e-12);
  };
  check(total_gain_importance(model), total_gain_importance(wide));
  check(realised_importance(audit_gain(model, {X, both.y})),
        realised_importance(audit_gain(wide, {both.all, both.y})));

  Tree& first = both.narrow.trees[0];
  first = {{{.feature = 5, .left = ~0, .right = ~1, .gain = 99}}, {{1, 1, 1}, {2, 1, 1}}};
  CHECK(question_text(Model(both.narrow), 0, 0) == "<line> <= 0");
  const Model stump(Forest{.schema = both.narrow.schema,
                           .start_scores = {0},
                           .trees = {first},
                           .derived = both.narrow.derived});
  const auto shuffled = permutation_importance(stump, {X, stump.predict(X)}).overall;
  CHECK((shuffled[0].mean > 0 && shuffled[1].mean > 0 && shuffled[2].mean == 0));

  both.narrow.attributes = {{"grown_by", "blend"}, {"members", "deep 0.7, flat 0.3"}};
  const Model blend(both.narrow);
  const GainAudit of_blend = audit_gain(blend, {X, both.y});
  CHECK(of_blend.causes.shrinkage ==
        Approx(of_blend.gain / 2 - of_blend.estimate - of_blend.causes.root_steps));
  check_contains(html_report(blend, {X, both.y}),
                 {"rate and weight", "members</th><td class=words>deep 0.7, flat 0.3",
                  "5, led by &#60;line&#62;"});
}

TEST_CASE("a question on a derived column has its name", "[explain]") {
  const Eigen::MatrixXd X = Eigen::MatrixXd::NullaryExpr(
      200, 2,
      [](Eigen::Index i, Eigen::Index j) { return static_cast<double>(i % 50 + j * (i % 7 - 3)); });
  const Dataset data = with_derived_columns(X, (X.col(1).array() > X.col(0).array()).cast<double>(),
                                            BinaryLogLoss{}, {}, {.linear_model = false});
  check_error(ErrorCode::invalid_option, {"derived"}, [&] { return grow_decision_tree(data); });
  const auto best = rank_questions(data)[0];
  CHECK((best.feature >= 2 && !best.text.starts_with("f" + std::to_string(best.feature))));
}

}  // namespace test
