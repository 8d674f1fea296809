#pragma once

// When a run's checkpoint is read and written, and what follows if a write fails.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/saved_run.hpp"
#include "spinney/io/replace_file.hpp"
#include "spinney/io/source.hpp"
#include "spinney/model/check.hpp"

namespace spinney::detail {

/// Each write holds the whole model, so at a fixed interval their cost would grow as the square of
/// the rounds. This spaces them by what they cost.
class WritePace {
 public:
  using Time = std::chrono::steady_clock::time_point;

  explicit WritePace(double max_share) : max_share_(max_share) {}

  [[nodiscard]] bool allows(Time now) const {
    return writes_ < unpaced_writes || ended_ - began_ <= max_share_ * (now - began_);
  }

  void note_write(Time began, Time ended) {
    began_ = began;
    ended_ = ended;
    ++writes_;
  }

 private:
  /// So few cost little, and leave a short run's checkpoints independent of the clock.
  static constexpr int unpaced_writes = 32;

  double max_share_;
  int writes_ = 0;
  Time began_;
  Time ended_;
};

/// In a cluster the first rank alone reads and writes the file, so the others need not see it.
class Checkpoints {
 public:
  [[gnu::cold]] Checkpoints(CheckpointOptions options, Run& run)
      : options_(std::move(options)),
        run_(run),
        shards_(shards_of(run.booster().data())),
        pace_(options_.max_time_share) {
    check_option(options_.every >= 1, "checkpoint.every", "at least 1", options_.every);
    const double share = options_.max_time_share;
    check_option(share > 0 && share <= 1, "checkpoint.max_time_share", "above 0 and at most 1",
                 share);
  }

  /// Gives a run that has not begun the file's rounds and curves, if there is a file.
  [[gnu::cold]] void resume() {
    if (options_.path.empty()) return;
    std::string bytes;
    if (std::error_code ignored; has_file() && std::filesystem::exists(options_.path, ignored)) {
      bytes = with_model_file(options_.path, [](auto file) {
        if (maker_of(as_text(file)) == Library::spinney) check_forest(native::read(as_text(file)));
        return std::string(as_text(file));
      });
    }
    bytes = shards_.gather(bytes)[0];
    if (bytes.empty()) return;
    SavedRun(maker_of(bytes) == Library::spinney ? native::read(bytes) : Forest{},
             options_.path.string())
        .restore(run_, warnings_);
    saved_rounds_ = run_.new_rounds();
  }

  /// Refuses a path that cannot be written, before the first round that would need it.
  void before_round() {
    if (!std::exchange(was_tried_, true) && has_file()) check_writable(options_.path);
  }

  void after_round() {
    if (options_.path.empty() || run_.new_rounds() % options_.every != 0) return;
    const bool is_time = has_file() && pace_.allows(std::chrono::steady_clock::now());
    if (shards_.max(is_time ? 1 : 0) == 1) save();
  }

  /// Brings the file up to date, however training ended.
  [[nodiscard, gnu::cold]] std::vector<Warning> finish() {
    if (!options_.path.empty() && run_.new_rounds() != saved_rounds_) save();
    if (!last_failure_.empty()) {
      warn(warnings_, WarningCode::checkpoint_not_saved, "a checkpoint was not saved (",
           last_failure_, "), but training went on; the last that was saved has ", saved_rounds_,
           " of the ", run_.new_rounds(), " rounds. Make room, or give `checkpoint` another path");
    }
    return warnings_;
  }

 private:
  [[nodiscard]] bool has_file() const { return !options_.path.empty() && shards_.own() == 0; }

  [[gnu::cold]] void save() {
    const WritePace::Time began = std::chrono::steady_clock::now();
    const std::uint64_t state = run_.booster().digest();
    const std::string failure = shards_.gather(has_file() ? try_to_write(state) : "")[0];
    if (failure.empty()) {
      saved_rounds_ = run_.new_rounds();
    } else {
      last_failure_ = failure;
    }
    pace_.note_write(began, std::chrono::steady_clock::now());
  }

  /// Why it failed; empty if it did not.
  [[nodiscard]] std::string try_to_write(std::uint64_t state) const {
    try {
      replace_file(options_.path, native::write(checkpoint_of(run_, state)));
      return "";
    } catch (const Error& error) {
      return error.what();
    } catch (const std::bad_alloc&) {
      return concat("there was no memory to write ", options_.path.string());
    }
  }

  CheckpointOptions options_;
  Run& run_;
  Shards shards_;
  WritePace pace_;
  bool was_tried_ = false;
  int saved_rounds_ = 0;
  std::string last_failure_;
  std::vector<Warning> warnings_;
};

}  // namespace spinney::detail
