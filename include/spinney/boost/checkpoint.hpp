#pragma once

// A checkpoint is a model file with three more attributes: the curves so far, and digests of the
// options and of the booster's state. Nothing else is needed to go on, since the scores follow from
// the trees and every random number from its tree's place.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/boost/booster.hpp"
#include "spinney/boost/boosting.hpp"
#include "spinney/boost/monitor.hpp"
#include "spinney/format/source.hpp"
#include "spinney/tree/check.hpp"

namespace spinney::detail {

/// In a cluster the first rank alone reads and writes the file, so the others need not see it.
class Checkpoints {
 public:
  Checkpoints(CheckpointOptions options, Booster& booster)
      : options_(std::move(options)), booster_(booster), first_round_(booster.rounds()) {
    check_option(options_.every >= 1, "checkpoint.every", "at least 1", options_.every);
  }

  /// Gives the booster and the empty `history` the file's rounds, if there is a file.
  void resume(std::vector<Curve>& history) {
    if (options_.path.empty()) return;
    std::string bytes;
    if (std::error_code ignored;
        ranks().own() == 0 && std::filesystem::exists(options_.path, ignored)) {
      bytes = with_model_file(options_.path, [](auto file) {
        if (maker_of(as_text(file)) == Maker::spinney) check_forest(native::read(as_text(file)));
        return std::string(as_text(file));
      });
    }
    bytes = ranks().gather(Topic::checkpoint, bytes)[0];
    if (bytes.empty()) return;
    Forest saved = maker_of(bytes) == Maker::spinney ? native::read(bytes) : Forest{};
    if (!saved.attributes.contains("checkpoint_state")) refuse("is a model, but not a checkpoint");
    Forest& forest = state_of(booster_).forest;
    if (!fits(saved, forest)) refuse("was made with other data or another loss");
    forest.trees = std::move(saved.trees);
    if (saved.attributes["checkpoint_options"] != options_digest()) {
      refuse("was made with other options");
    }
    if (saved.attributes["checkpoint_state"] != state_digest()) {
      refuse("was made with other data or another loss");
    }
    read_curves(saved.attributes["checkpoint_curves"], history);
    saved_rounds_ = booster_.rounds();
  }

  void save(const std::vector<Curve>& history, bool is_last) {
    const int rounds = booster_.rounds();
    if (options_.path.empty() || rounds == saved_rounds_) return;
    if (!is_last && (rounds - first_round_) % options_.every != 0) return;
    Forest forest = booster_.forest();
    forest.attributes["checkpoint_options"] = options_digest();
    forest.attributes["checkpoint_state"] = state_digest();
    std::string& curves = forest.attributes["checkpoint_curves"];
    for (const Curve& curve : history) {
      for (const double value : curve.values) curves += concat(value, " ");
    }
    if (ranks().own() == 0) replace_file(options_.path, native::write(forest));
    saved_rounds_ = rounds;
  }

 private:
  [[nodiscard]] const Ranks& ranks() const { return state_of(booster_).ranks(); }

  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorCode::invalid_option, "the checkpoint ", options_.path.string(), " ", why,
         "; remove it to start afresh");
  }

  /// Whether its new trees can be put to the dataset's bins at all.
  [[nodiscard]] bool fits(const Forest& saved, const Forest& first) const {
    if (saved.schema != first.schema || saved.start_scores != first.start_scores ||
        saved.parallel_trees != 1 || saved.trees.size() <= first.trees.size() ||
        !std::equal(first.trees.begin(), first.trees.end(), saved.trees.begin())) {
      return false;
    }
    const Dataset& data = state_of(booster_).scores.data();
    for (std::size_t t = first.trees.size(); t < saved.trees.size(); ++t) {
      for (const Node& node : saved.trees[t].nodes) {
        const FeatureBins& bins = data.bins()[node.feature];
        if (bins.size() < 2 || bins.categorical != node.categorical) return false;
      }
    }
    return true;
  }

  /// The limit on rounds and early stopping are left out, since they change no tree.
  [[nodiscard]] std::string options_digest() const {
    const TrainOptions& o = state_of(booster_).options;
    Digest digest = digest_of(o);
    for (int round = first_round_; round < booster_.rounds(); ++round) {
      digest.add(learning_rate_in(o, round));
    }
    return concat(digest.value);
  }

  /// The scores stand for the features, and the next g and h for the labels, weights and loss.
  [[nodiscard]] std::string state_digest() const {
    Boosting& s = state_of(booster_);
    s.scores.catch_up(s.forest);
    s.gradients.compute(s.objective, s.scores, s.forest.rounds());
    const std::size_t first = s.facts().place.first;
    std::uint64_t own = 0;
    for (std::size_t k = 0; k < s.forest.outputs(); ++k) {
      const std::span<const RowGradient> rows = s.gradients.of_output(k);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        own += Digest{k << 40 | (first + row)}
                   .add(s.scores.of_output(k)[row], rows[row].gradient, rows[row].hessian)
                   .value;
      }
    }
    Digest digest{ranks().sum(own)};
    for (const FeatureBins& bins : s.scores.data().bins()) digest.add(bins.edges, bins.codes);
    return concat(digest.add(s.objective.loss().name()).value);
  }

  void read_curves(std::string_view text, std::vector<Curve>& history) const {
    const std::vector<std::string_view> words = words_of(text);
    const auto rounds = static_cast<std::size_t>(booster_.rounds() - first_round_);
    const std::vector<double> now = booster_.evaluate();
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

  CheckpointOptions options_;
  Booster& booster_;
  int first_round_;
  int saved_rounds_ = first_round_;
};

}  // namespace spinney::detail
