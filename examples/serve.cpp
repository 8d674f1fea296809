// Scores and explains requests by name from several threads, while the model is swapped under them.
// It needs only the installed headers.
//
//   serve MODEL FILE [THREADS]     a spinney or LightGBM model, and a plain CSV file of requests

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <spinney/explain/shap.hpp>
#include <spinney/model.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

/// Names and texts, as a service would get them.
using Request = std::vector<std::pair<std::string, std::string>>;

/// All that follows from one model. Codes differ between models, so these are swapped together.
struct Scorer {
  spinney::Model model;
  spinney::NamedRow row{model.inputs()};
  spinney::Explainer explainer{model};
  std::vector<double> predictions = std::vector<double>(static_cast<std::size_t>(model.outputs()));
};

/// The scorer in service. A new one is prepared before the lock is taken, so no request waits.
class Deployment {
 public:
  void publish(const spinney::Model& model) {
    auto next = std::make_shared<const Scorer>(Scorer{model});
    const std::lock_guard lock(mutex_);
    current_.swap(next);
  }

  std::shared_ptr<const Scorer> current() {
    const std::lock_guard lock(mutex_);
    return current_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Scorer> current_;
};

struct Answer {
  /// Of the model that gave it.
  int rounds = 0;
  /// The greatest output, its prediction, and the feature that raised it most.
  std::size_t output = 0;
  double prediction = 0;
  std::size_t reason = 0;
  std::size_t unknown_categories = 0;

  bool operator==(const Answer&) const = default;
};

std::size_t place_of_greatest(std::span<const double> values) {
  return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

/// It takes no lock and allocates nothing.
Answer answer(Scorer& scorer, const Request& request) {
  scorer.row.clear();
  for (const auto& [name, text] : request) scorer.row.set(name, text);
  const std::span<const double> row = scorer.row.values();
  scorer.model.predict_row(row, scorer.predictions);
  const std::size_t output = place_of_greatest(scorer.predictions);
  const auto shap =
      scorer.explainer.shap_values(row).subspan(output * (row.size() + 1), row.size());
  return {scorer.model.rounds(), output, scorer.predictions[output], place_of_greatest(shap),
          scorer.row.unknown_categories()};
}

struct Traffic {
  std::vector<Request> requests;
  std::vector<Answer> answers = std::vector<Answer>(requests.size());
  std::vector<double> microseconds = std::vector<double>(requests.size());
  std::atomic<std::size_t> next = 0;
};

/// One thread, which works on its own copy of the scorer in service.
void serve(Deployment& deployment, Traffic& traffic) {
  std::shared_ptr<const Scorer> copied = deployment.current();
  Scorer own = *copied;
  for (std::size_t i = traffic.next++; i < traffic.requests.size(); i = traffic.next++) {
    const auto start = Clock::now();
    if (auto current = deployment.current(); current != copied) {
      own = *current;
      copied = std::move(current);
    }
    traffic.answers[i] = answer(own, traffic.requests[i]);
    traffic.microseconds[i] =
        std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (char before = 0; const char c : line) {
    if (c == '"') quoted = !quoted;
    if (c == ',' && !quoted) {
      cells.emplace_back();
    } else if (c == '"' ? quoted && before == '"' : c != '\r') {
      cells.back() += c;
    }
    before = c;
  }
  return cells;
}

/// A request for each line. An empty cell sets its field to missing.
std::vector<Request> read_requests(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path);
  const std::vector<std::string> names = cells_of(line);
  std::vector<Request> requests;
  while (std::getline(file, line)) {
    const std::vector<std::string> cells = cells_of(line);
    if (cells.size() != names.size()) {
      throw std::runtime_error(path + ", line " + std::to_string(requests.size() + 2) +
                               " does not match the header; the file must be plain CSV");
    }
    Request& request = requests.emplace_back();
    for (std::size_t c = 0; c < cells.size(); ++c) request.emplace_back(names[c], cells[c]);
  }
  if (requests.empty()) throw std::runtime_error(path + " has no rows");
  return requests;
}

/// Returns whether every answer is the one that its model gives when nothing else goes on.
bool run(const std::string& model_path, const std::string& requests_path, int threads) {
  if (threads < 1 || threads > 4096) throw std::runtime_error("THREADS must be from 1 to 4096");
  const spinney::Model newer = spinney::Model::load(model_path);
  const spinney::Model older = newer.first_rounds(newer.rounds() / 2);
  Traffic traffic{read_requests(requests_path)};
  const std::size_t count = traffic.requests.size();

  Deployment deployment;
  deployment.publish(older);
  std::vector<std::future<void>> servers(static_cast<std::size_t>(threads));
  for (auto& server : servers) {
    server = std::async(std::launch::async, serve, std::ref(deployment), std::ref(traffic));
  }
  deployment.publish(newer);
  for (auto& server : servers) server.get();

  std::array<Scorer, 2> alone{Scorer{older}, Scorer{newer}};
  std::size_t swapped = 0;
  std::size_t unknown = 0;
  bool same = true;
  for (std::size_t i = 0; i < count; ++i) {
    const Answer& given = traffic.answers[i];
    const std::size_t by = given.rounds == newer.rounds() ? 1 : 0;
    same = same && given == answer(alone[by], traffic.requests[i]);
    swapped += by;
    unknown += given.unknown_categories;
  }
  const Answer last = answer(alone[1], traffic.requests.back());
  std::ranges::sort(traffic.microseconds);
  std::cout << threads << " threads answered " << count - swapped << " requests with "
            << older.rounds() << " rounds, and after the swap " << swapped << " with "
            << newer.rounds() << ".\nmicroseconds to read, score and explain one: p50 "
            << traffic.microseconds[count / 2] << ", p99 " << traffic.microseconds[count * 99 / 100]
            << "\nunknown categories: " << unknown << "\nlast answer: " << last.prediction
            << " for output " << last.output << ", raised most by feature " << last.reason << ' '
            << newer.schema().features[last.reason].name << '\n';
  for (const spinney::Warning& warning : alone[1].row.warnings()) {
    std::cout << "  warning: " << warning.message << '\n';
  }
  std::cout << "same as with no swap: " << (same ? "yes" : "no") << '\n';
  return same;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3 || argc > 4) throw std::runtime_error("usage: serve MODEL FILE [THREADS]");
    return run(argv[1], argv[2], argc == 4 ? std::atoi(argv[3]) : 4) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "serve: " << error.what() << '\n';
    return 1;
  }
}
