#pragma once

// A checkpoint is a model file with four more attributes: the curves so far, digests of the options
// and of the booster's state, and the edition of the rules that trained it. Nothing else is needed
// to go on, since the scores follow from the trees and every random number from its tree's place.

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
  forest.attributes["checkpoint_rules"] = "2";
  forest.attributes["checkpoint_options"] = options_digest(run, forest.rounds());
  forest.attributes["checkpoint_state"] = concat(state);
  std::string& curves = forest.attributes["checkpoint_curves"];
  for (const Curve& curve : run.history()) {
    for (const double value : curve.values) curves += concat(value, " ");
  }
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
    // Class weights move the gradients, and the data's units move some defaults.
    const bool same_options =
        saved_.attributes["checkpoint_options"] == options_digest(run, saved_.rounds());
    const char* other_data = same_options ? "other data" : "other data or other options";
    if (!fits(booster)) refuse_or_blame_release(other_data);
    for (std::size_t round = run.first_round(); round < saved_.rounds(); ++round) {
      const Range trees = saved_.arrangement().trees_of(round);
      booster.replay(std::span(saved_.trees).subspan(trees.begin, trees.size()));
    }
    if (saved_.attributes["checkpoint_state"] != concat(booster.digest())) {
      refuse_or_blame_release(other_data);
    }
    if (!same_options) refuse_or_blame_release("other options");
    read_curves(run);
    if (is_from_release_1() && was_corrected(origin_of(saved_).loss().kind)) {
      warn(warnings, WarningCode::older_checkpoint, "the checkpoint ", path_, " has ",
           run.new_rounds(), " rounds from release 1.0, whose rules for the loss ", loss(),
           " have since been corrected; remove it to train them all by today's");
    }
  }

 private:
  [[nodiscard]] std::string loss() const { return origin_of(saved_).own_loss; }
  [[nodiscard]] bool is_from_release_1() const {
    return !saved_.attributes.contains("checkpoint_rules");
  }

  static bool was_corrected(LossKind kind) {
    using enum LossKind;
    return kind == absolute_error || kind == quantile || kind == huber || kind == poisson ||
           kind == gamma || kind == tweedie;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorCode::invalid_option, "the checkpoint ", path_, " ", why,
         "; remove it to start afresh");
  }

  /// The digests cover the gradients and the loss's defaults, so they cannot tell a change in the
  /// inputs from a correction to the rules.
  [[noreturn]] void refuse_or_blame_release(std::string_view what) const {
    if (!is_from_release_1()) refuse(concat("was made with ", what));
    refuse(concat("is from release 1.0, and was made either with ", what,
                  " or by rules for the loss ", loss(),
                  " that have since been corrected. It is still a model that start_from can "
                  "continue"));
  }

  [[nodiscard]] bool continues(const Forest& first) const {
    return saved_.trees.size() > first.trees.size() &&
           std::equal(first.trees.begin(), first.trees.end(), saved_.trees.begin());
  }

  /// Whether its new trees can be put to the dataset's bins at all.
  [[nodiscard, gnu::cold]] bool fits(const BoosterState& booster) const {
    const Forest& first = booster.forest();
    if (saved_.schema != first.schema || saved_.start_scores != first.start_scores ||
        saved_.parallel_trees != 1) {
      return false;
    }
    for (std::size_t round = first.rounds(); round < saved_.rounds(); ++round) {
      if (saved_.arrangement().trees_of(round).size() != booster.trees_per_round()) return false;
    }
    const std::size_t width = booster.options().tree.vector_leaves ? saved_.outputs() : 1;
    for (std::size_t t = first.trees.size(); t < saved_.trees.size(); ++t) {
      if (saved_.trees[t].width() != width) return false;
      for (const Node& node : saved_.trees[t].nodes) {
        const FeatureBins& bins = booster.data().bins()[node.feature];
        if (bins.size() < 2 || bins.categorical != node.categorical) return false;
      }
    }
    return true;
  }

  [[gnu::cold]] void read_curves(Run& run) {
    std::vector<Curve>& history = run.history();
    const std::vector<std::string_view> words = words_of(saved_.attributes["checkpoint_curves"]);
    const std::size_t rounds = to_size(run.new_rounds());
    const std::vector<double> now = run.booster().evaluate();
    bool same = words.size() == history.size() * rounds;
    for (std::size_t m = 0; same && m < history.size(); ++m) {
      for (std::size_t i = 0; i < rounds; ++i) {
        history[m].values.push_back(
            number_in<double>(words[m * rounds + i], "a checkpoint's curve"));
      }
      same = history[m].values.back() == now[m];
    }
    if (!same) refuse("was made with other validation sets or metrics");
  }

  Forest saved_;
  std::string path_;
};

}  // namespace spinney::detail
