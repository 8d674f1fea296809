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

  [[nodiscard]] const std::string& name() const { return erased_.name; }
  [[nodiscard]] Link link() const { return erased_.link; }
  [[nodiscard]] int outputs() const { return erased_.outputs; }
  /// The labels that it takes for each row.
  [[nodiscard]] int targets() const { return erased_.targets; }
  [[nodiscard]] const Metric& metric() const { return erased_.metric; }
  [[nodiscard]] bool is_for_groups() const { return erased_.is_for_groups(); }
  [[nodiscard]] bool accepts(double label) const {
    return erased_.count_accepted({&label, 1}) == 1;
  }
  /// Of all the `targets()` labels of a row.
  [[nodiscard]] bool accepts_row(std::span<const double> labels) const {
    return erased_.takes_span() ? erased_.accepts_span(labels)
                                : erased_.count_accepted(labels) == labels.size();
  }
  /// Completes "the label must be".
  [[nodiscard]] const std::string& label_rule() const { return erased_.label_rule; }

 protected:
  explicit AnyLoss(detail::ErasedLoss loss) : erased_(std::move(loss)) {}

 private:
  friend const detail::ErasedLoss& detail::erased(const AnyLoss& loss);

  detail::ErasedLoss erased_;
};

inline const detail::ErasedLoss& detail::erased(const AnyLoss& loss) { return loss.erased_; }

}  // namespace spinney
