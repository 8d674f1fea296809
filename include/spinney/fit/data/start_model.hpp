#pragma once

#include <optional>
#include <utility>

#include "spinney/model.hpp"
#include "spinney/model/lower.hpp"

namespace spinney {

/// The model that training continues, or none. Only code that puts a model here compiles the
/// engines that score it.
class StartModel : public std::optional<Model> {
 public:
  StartModel() = default;
  StartModel(std::nullopt_t /*none*/) {}
  StartModel(Model model) : StartModel(std::optional(std::move(model))) {}
  StartModel(std::optional<Model> model)
      : std::optional<Model>(std::move(model)), as_plain_sum_(plain), write_scores_(raw_scores) {}

  Model& emplace(Model model) { return *(*this = std::move(model)); }

  /// The same scores from a model whose trees are simply added, so that more can follow.
  [[nodiscard]] StartModel as_plain_sum() const {
    StartModel copy = *this;
    *copy = as_plain_sum_(**this);
    return copy;
  }

  /// Writes the raw scores of `X`, output by output.
  void write_scores(const MatrixView& X, const Execution& execution, double* out) const {
    write_scores_(**this, X, execution, out);
  }

 private:
  static Model plain(const Model& model) {
    const Forest& forest = model.forest();
    return detail::is_plain_sum(forest) ? model : Model(detail::as_plain_sum(forest));
  }

  static void raw_scores(const Model& model, const MatrixView& X, const Execution& execution,
                         double* out) {
    detail::write_predictions(model, X, {.raw = true}, execution, {out, 1, X.rows()});
  }

  Model (*as_plain_sum_)(const Model&) = nullptr;
  void (*write_scores_)(const Model&, const MatrixView&, const Execution&, double*) = nullptr;
};

}  // namespace spinney
