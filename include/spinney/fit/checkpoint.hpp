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

#include "spinney/fit/run.hpp"
#include "spinney/forest/check.hpp"
#include "spinney/format/source.hpp"

namespace spinney::detail {

/// In a cluster the first rank alone reads and writes the file, so the others need not see it.
class Checkpoints {
 public:
  Checkpoints(CheckpointOptions options, Run& run)
      : options_(std::move(options)), run_(run), booster_(run.booster()) {
    check_option(options_.every >= 1, "checkpoint.every", "at least 1", options_.every);
  }

  /// Gives a run that has not begun the file's rounds and curves, if there is a file.
  void resume() {
    if (options_.path.empty()) return;
    std::string bytes;
    if (std::error_code ignored;
        shards().own() == 0 && std::filesystem::exists(options_.path, ignored)) {
      bytes = with_model_file(options_.path, [](auto file) {
        if (maker_of(as_text(file)) == Library::spinney) check_forest(native::read(as_text(file)));
        return std::string(as_text(file));
      });
    }
    bytes = shards().gather(bytes)[0];
    if (bytes.empty()) return;
    Forest saved = maker_of(bytes) == Library::spinney ? native::read(bytes) : Forest{};
    if (!saved.attributes.contains("checkpoint_state")) refuse("is a model, but not a checkpoint");
    if (!fits(saved, booster_.forest())) refuse("was made with other data or another loss");
    for (std::size_t round = run_.first_round(); round < saved.rounds(); ++round) {
      const Range trees = saved.arrangement().trees_of(round);
      booster_.replay(std::span(saved.trees).subspan(trees.begin, trees.size()));
    }
    if (saved.attributes["checkpoint_options"] != options_digest()) {
      refuse("was made with other options");
    }
    if (saved.attributes["checkpoint_state"] != concat(booster_.digest())) {
      refuse("was made with other data or another loss");
    }
    read_curves(saved.attributes["checkpoint_curves"]);
    saved_rounds_ = run_.new_rounds();
  }

  void save(bool is_last) {
    const int rounds = run_.new_rounds();
    if (options_.path.empty() || rounds == saved_rounds_) return;
    if (!is_last && rounds % options_.every != 0) return;
    Forest forest = booster_.forest();
    forest.attributes["checkpoint_options"] = options_digest();
    forest.attributes["checkpoint_state"] = concat(booster_.digest());
    std::string& curves = forest.attributes["checkpoint_curves"];
    for (const Curve& curve : run_.history()) {
      for (const double value : curve.values) curves += concat(value, " ");
    }
    if (shards().own() == 0) replace_file(options_.path, native::write(forest));
    saved_rounds_ = rounds;
  }

 private:
  [[nodiscard]] Shards shards() const { return shards_of(booster_.data()); }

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
    for (std::size_t round = first.rounds(); round < saved.rounds(); ++round) {
      if (saved.arrangement().trees_of(round).size() != saved.outputs()) return false;
    }
    const Dataset& data = booster_.data();
    for (std::size_t t = first.trees.size(); t < saved.trees.size(); ++t) {
      if (saved.trees[t].width() > 1) return false;
      for (const Node& node : saved.trees[t].nodes) {
        const FeatureBins& bins = data.bins()[node.feature];
        if (bins.size() < 2 || bins.categorical != node.categorical) return false;
      }
    }
    return true;
  }

  /// The limit on rounds and early stopping are left out, since they change no tree.
  [[nodiscard]] std::string options_digest() const {
    const TrainOptions& o = booster_.options();
    Digest digest = digest_of(o);
    for (std::size_t round = run_.first_round(); round < booster_.forest().rounds(); ++round) {
      digest.add(learning_rate_in(o, static_cast<int>(round)));
    }
    return concat(digest.value);
  }

  void read_curves(std::string_view text) const {
    std::vector<Curve>& history = run_.history();
    const std::vector<std::string_view> words = words_of(text);
    const std::size_t rounds = to_size(run_.new_rounds());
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
  Run& run_;
  BoosterState& booster_;
  int saved_rounds_ = 0;
};

}  // namespace spinney::detail
