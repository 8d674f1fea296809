#pragma once

// A checkpoint is a model file with three more attributes: digests of the options and of the
// booster's state, and the edition of the rules that trained it. Nothing else is needed to go on,
// since the scores and the curves follow from the trees, and every random number from its tree's
// place.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/fit/run.hpp"

namespace spinney::detail {

/// It changes whenever the list of options does, or the trees that they give.
inline constexpr std::string_view checkpoint_rules = "3";

/// For a run that has reached `end_round`. The limit on rounds and early stopping are left out,
/// since they change no tree.
inline std::string options_digest(const Run& run, std::size_t end_round) {
  const TrainOptions& options = run.booster().options();
  Digest digest = digest_of(options);
  for (std::size_t round = run.first_round(); round < end_round; ++round) {
    digest.add(learning_rate_in(options, static_cast<int>(round)));
  }
  return concat(digest.value);
}

/// `state` is the booster's digest, which all ranks work out together.
[[gnu::cold]] inline Forest checkpoint_of(const Run& run, std::uint64_t state) {
  Forest forest = run.booster().forest();
  forest.attributes["checkpoint_rules"] = checkpoint_rules;
  forest.attributes["checkpoint_options"] = options_digest(run, forest.rounds());
  forest.attributes["checkpoint_state"] = concat(state);
  return forest;
}

/// A checkpoint that has been read, and must prove to be a run's own.
class SavedRun {
 public:
  [[gnu::cold]] SavedRun(Forest saved, std::string path)
      : saved_(std::move(saved)), path_(std::move(path)) {}

  /// Gives a run that has not begun the saved rounds and curves.
  [[gnu::cold]] void restore(Run& run, std::vector<Warning>& warnings) && {
    BoosterState& booster = run.booster();
    if (!saved_.attributes.contains("checkpoint_state")) refuse("is a model, but not a checkpoint");
    if (loss() != origin_of(booster.forest()).own_loss) {
      refuse(concat("was made with another loss, ", excerpt(loss())));
    }
    if (!continues(booster.forest())) refuse("was made from another model in start_from");
    // Class weights move the gradients, so other options can look like other data.
    const bool same_options =
        saved_.attributes["checkpoint_options"] == options_digest(run, saved_.rounds());
    const char* other_data =
        same_options ? "was made with other data" : "was made with other data or other options";
    if (!fits(booster)) refuse(other_data);
    for (std::size_t round = run.first_round(); round < saved_.rounds(); ++round) {
      booster.replay(saved_);
      run.record();
    }
    if (saved_.attributes["checkpoint_state"] != concat(booster.digest())) refuse(other_data);
    if (is_older()) {
      warn(warnings, WarningCode::older_checkpoint, "the checkpoint ", path_, " has ",
           run.new_rounds(),
           " rounds from an earlier release. Its data and loss are the same, but "
           "its options cannot be compared; remove it to train all the rounds afresh");
    } else if (!same_options) {
      refuse("was made with other options");
    }
  }

 private:
  [[nodiscard]] std::string loss() const { return origin_of(saved_).own_loss; }
  [[nodiscard]] bool is_older() const {
    return note_in(saved_.attributes, "checkpoint_rules") != checkpoint_rules;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    const bool blames_release = is_older() && saved_.attributes.contains("checkpoint_state");
    fail(ErrorCode::invalid_option, "the checkpoint ", path_, " ", why,
         blames_release ? ", or by the rules of an earlier release. It is still a model that "
                          "start_from can continue; or"
                        : ";",
         " remove it to start afresh");
  }

  [[nodiscard]] bool continues(const Forest& first) const {
    return saved_.trees.size() > first.trees.size() &&
           std::equal(first.trees.begin(), first.trees.end(), saved_.trees.begin());
  }

  /// Whether its new trees can be put to the dataset's bins at all.
  [[nodiscard, gnu::cold]] bool fits(const BoosterState& booster) const {
    const Forest& first = booster.forest();
    if (saved_.schema != first.schema || saved_.start_scores != first.start_scores ||
        saved_.parallel_trees != 1 || (!saved_.places.empty() && !saved_.has_vector_leaves())) {
      return false;
    }
    for (std::size_t t = first.trees.size(); t < saved_.trees.size(); ++t) {
      for (const Node& node : saved_.trees[t].nodes) {
        const FeatureBins& bins = booster.data().bins()[node.feature];
        if (bins.size() < 2 || bins.categorical != node.categorical) return false;
      }
    }
    return true;
  }

  Forest saved_;
  std::string path_;
};

}  // namespace spinney::detail
