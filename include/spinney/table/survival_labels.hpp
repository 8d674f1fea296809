#pragma once

// A survival label is two bounds on the time of an event:
//
//     (t, t)     it was seen at t
//     (t, inf)   it had not happened by t: right-censored
//     (0, t)     it had happened by t: left-censored
//     (s, t)     it happened after s and by t

#include <Eigen/Core>
#include <cstddef>
#include <span>

#include "spinney/base/math/math.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/targets.hpp"

namespace spinney {

/// Rows x 2, from each row's time and its event: 1 where that was seen, and 0 where it was not.
inline Eigen::MatrixXd survival_labels(const Numbers& times, const Numbers& events) {
  constexpr auto code = ErrorCode::invalid_data;
  const std::span<const double> time = detail::as_vector(times, "times");
  const std::span<const double> seen = detail::as_vector(events, "events");
  if (time.size() != seen.size())
    detail::fail(code, "there are ", time.size(), " times but ", seen.size(), " events");
  Eigen::MatrixXd bounds(std::ssize(time), 2);
  for (std::size_t row = 0; row < time.size(); ++row) {
    if (seen[row] != 0 && seen[row] != 1)
      detail::fail(code, "row ", row, ": the event must be 0 or 1, not ", seen[row]);
    bounds.data()[row] = time[row];
    bounds.data()[time.size() + row] = seen[row] == 1 ? time[row] : math::infinity;
  }
  return bounds;
}

namespace detail {

inline bool are_time_bounds(std::span<const double> bounds) {
  return bounds[0] >= 0 && bounds[1] >= bounds[0];
}

/// Refuses two columns that are an event and a time, in either order, and no bounds. One column
/// then holds only 0 and 1, and the other is finite and goes beyond what such bounds would.
inline void check_are_no_events(const Targets& bounds) {
  if (bounds.columns != 2) return;
  for (const std::size_t events : {std::size_t{0}, std::size_t{1}}) {
    std::size_t against = 0;
    std::size_t in_favour = 0;
    for (std::size_t row = 0, rows = bounds.rows(); row < rows; ++row) {
      const double event = bounds.labels[events * rows + row];
      const double time = bounds.labels[(1 - events) * rows + row];
      if ((event != 0 && event != 1) || !math::is_finite(time)) ++against;
      const bool is_reversed = bounds.labels[row] > bounds.labels[rows + row];
      if (is_reversed || (time != 0 && time != 1 && time != 2 && events == 0)) ++in_favour;
    }
    against = bounds.shards.sum(against);
    if (bounds.shards.sum(in_favour) == 0 || against > 0) continue;
    fail(ErrorCode::invalid_data, "the ", events == 0 ? "first" : "second", " column of labels ",
         "holds only 0 and 1, so it is an event and no bound on a time; give the times and the ",
         "events with `survival_labels`");
  }
}

}  // namespace detail
}  // namespace spinney
