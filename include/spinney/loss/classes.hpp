#pragma once

#include <string>
#include <string_view>

#include "spinney/base/error.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

/// What losses with a score for each class have in common.
class ClassLoss {
 public:
  static constexpr int max_classes = 100'000;

  [[nodiscard]] int outputs() const { return classes_; }
  [[nodiscard]] bool accepts(double label) const { return is_class(label, classes_); }
  [[nodiscard]] std::string label_rule() const {
    return concat("a whole number from 0 to ", classes_ - 1);
  }

 protected:
  ClassLoss(std::string_view loss, int classes) : classes_(classes) {
    check_option(classes >= 2 && classes <= max_classes, concat(loss, " classes"),
                 "from 2 to 100000", classes);
  }

 private:
  int classes_;
};

}  // namespace spinney::detail
