#pragma once

#include <span>
#include <string>
#include <utility>

#include "spinney/loss/erased_loss.hpp"

namespace spinney {

class AnyLoss;

namespace detail {
inline const ErasedLoss& erased(const AnyLoss& loss);
}

/// Holds any loss, so that a program can choose one as it runs.
class AnyLoss {
 public:
  template <Loss L>
  AnyLoss(const L& loss) : erased_(loss) {}

  /// This never compiles. It is here so that the first error names the member that is missing.
  template <detail::IncompleteLoss L>
  AnyLoss(const L& /*loss*/) : AnyLoss(detail::name_missing_member<L, AnyLoss>()) {}

  [[nodiscard]] const std::string& name() const { return erased_.name; }
  [[nodiscard]] Link link() const { return erased_.link; }
  [[nodiscard]] int outputs() const { return erased_.outputs; }
  /// It takes this many labels for each row.
  [[nodiscard]] int targets() const { return erased_.targets; }
  [[nodiscard]] const Metric& metric() const { return erased_.metric; }
  [[nodiscard]] bool is_for_groups() const { return erased_.is_for_groups(); }
  [[nodiscard]] bool accepts(double label) const {
    return erased_.count_accepted({&label, 1}) == 1;
  }
  /// This judges all the `targets()` labels of a row together.
  [[nodiscard]] bool accepts_row(std::span<const double> labels) const {
    return erased_.takes_span() ? erased_.accepts_span(labels)
                                : erased_.count_accepted(labels) == labels.size();
  }
  /// It completes the sentence "the label must be ...".
  [[nodiscard]] const std::string& label_rule() const { return erased_.label_rule; }

  /// An `Aft` with no scale takes the one of the model whose origin this is. Any other loss is
  /// returned as it is.
  [[nodiscard]] AnyLoss fitted_to(const Origin& origin) const {
    return erased_.fitted_to ? AnyLoss(erased_.fitted_to(origin.loss())) : *this;
  }

 protected:
  explicit AnyLoss(detail::ErasedLoss loss) : erased_(std::move(loss)) {}

 private:
  friend const detail::ErasedLoss& detail::erased(const AnyLoss& loss);

  detail::ErasedLoss erased_;
};

inline const detail::ErasedLoss& detail::erased(const AnyLoss& loss) { return loss.erased_; }

}  // namespace spinney
