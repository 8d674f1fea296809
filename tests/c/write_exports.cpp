// write_exports FOLDER [MODEL...]: exports these models, and made-up ones of every kind, to
// FOLDER/models.c. FOLDER/cases gets rows and what `predict` makes of them, for export_checker.c.

#include <cmath>
#include <cstdio>
#include <fstream>
#include <spinney/c_source.hpp>

#include "support/forests.hpp"

namespace {

using namespace test;
using Rows = std::vector<std::vector<double>>;

constexpr double inf = math::infinity;

/// Values on both sides of the node's threshold, or of the ends of its codes.
std::vector<double> values_around(const Tree& tree, const Node& node) {
  std::vector<double> values;
  const auto add = [&](double x) { values.insert(values.end(), {x, std::nextafter(x, inf)}); };
  if (!node.categorical) add(node.threshold);
  const auto codes = tree.left_categories(node);
  for (std::size_t i = 0; node.categorical && i < codes.size(); i += 1 + codes.size() / 3) {
    add(detail::greatest_below_code(node, codes[i]));
    add(detail::greatest_below_code(node, codes[i] + 1.0));
  }
  values.push_back(math::nan);
  return values;
}

/// Adds rows that reach the node `at` and each one below it.
void add_rows_at(const Tree& tree, std::int32_t at, const std::vector<double>& row, Rows& rows) {
  if (is_leaf(at)) return;
  const Node& node = tree.node_at(at);
  for (const bool left : {true, false}) {
    std::vector<double> onward = row;
    for (const double x :
         node.feature < row.size() ? values_around(tree, node) : Rows::value_type{}) {
      if (tree.goes_left(node, x) != left) continue;
      rows.emplace_back(row)[node.feature] = x;
      if (tree.goes_left(node, onward[node.feature]) != left) onward[node.feature] = x;
    }
    add_rows_at(tree, left ? node.left : node.right, onward, rows);
  }
}

std::vector<double> predictions(const Model& model, const std::vector<double>& row) {
  std::vector<double> out(model.outputs());
  model.predict_row(row, out, {.offsets = 0.0});
  return out;
}

Rows rows_for(const Model& model) {
  Random random(1);
  Rows rows{std::vector<double>(model.features())};
  for (const Tree& tree : model.trees()) {
    const std::vector<double> row = rows[random.below(static_cast<int>(rows.size()))];
    add_rows_at(tree, tree.root(), row, rows);
  }
  const auto special = [&] {
    return random.one_of({math::nan, -math::nan, inf, -inf, 0.0, -0.0, double{zero_limit}, -1e-35,
                          2e-35, -0.5, -1.0, 0x1p24, 0x1p31, 1e300, 5e-324});
  };
  for (int i = 0; i < 200; ++i) {
    std::vector<double> row = rows[random.below(static_cast<int>(rows.size()))];
    for (double& x : row)
      x = random.chance(0.1) ? special() : random.chance(0.3) ? random.below(8) : x;
    rows.push_back(row);
    if (model.forest().derived.empty()) continue;
    // Thresholds on derived columns are found by bisection, as neighbours whose predictions differ.
    double& x = row[random.below(model.features())];
    x = 0;
    const std::vector<double> first = predictions(model, row);
    std::int64_t low = 0;
    for (std::int64_t high = detail::key_of(100 * random.unit()); high - low > 1;) {
      const std::int64_t middle = low + (high - low) / 2;
      x = detail::from_key<double>(middle);
      (predictions(model, row) == first ? low : high) = middle;
    }
    for (const std::int64_t key : {low, low + 1}) {
      x = detail::from_key<double>(key);
      rows.push_back(row);
    }
  }
  return rows;
}

/// Between them they have every link, kind of node, arrangement and width of table.
std::vector<Model> made_up_models() {
  std::vector<Forest> forests;
  for (int link = 0; link <= static_cast<int>(Link::mean_and_variance); ++link) {
    const int outputs = link == 1 ? 1 : link == 10 ? 2 : 3;
    Forest& forest = forests.emplace_back(link % 2 == 0 ? mixed_forest(link, outputs, 6, 12)
                                                        : random_forest(link, outputs, 45, 3));
    forest.link = static_cast<Link>(link);
    forest.link_scale = link < 4 || link == 6 ? 300 : 1.5;  // far into the tails
    forest.averaged = link == 5;
  }
  forests[1].class_threshold = 0.01;
  forests[8].interval = {0.9, -0.2};
  forests[8].floor = -0.5;
  forests[4].trees.clear();
  forests[4].places.clear();
  forests.push_back(random_forest(1, 1, 3, 300, 2, 400));
  forests.push_back(random_forest(2, 1, 20, 30, 1, 2000));
  forests.push_back(random_forest(3, 1, 4, 40, 80));
  for (Tree& tree : forests.emplace_back(forests.back()).trees) {
    for (Node& node : tree.nodes) {
      node = {node.feature, node.left, node.right, false, Missing::nan, node.missing_left};
      node.threshold = node.left;
    }
  }

  forests[2].schema = {
      {{"\"*/ \\ ?\?/\n#error $ \xff", true, {"b", std::string("a\0b", 3), "", "a"}},
       {"grün", false, {"low", "high"}},
       {std::string(5000, 'x')},
       {"\0011"},
       {"%s"}},
      {"no", "\\", "yes\r"}};
  return {forests.begin(), forests.end()};
}

/// The text with its end, as a C string has it, or -1 for none.
void add_text(std::span<const std::string> texts, std::size_t place, std::vector<double>& cases) {
  if (place >= texts.size()) return cases.push_back(-1);
  for (const char c : std::string_view(texts[place].c_str())) cases.push_back(c & 0xff);
  cases.push_back(0);
}

void add_cases(const Model& model, std::vector<double>& cases) {
  const Rows rows = rows_for(model);
  cases.push_back(static_cast<double>(rows.size()));
  for (const std::vector<double>& row : rows) {
    const std::vector<double> out = predictions(model, row);
    cases.insert(cases.end(), row.begin(), row.end());
    cases.insert(cases.end(), out.begin(), out.end());
    cases.push_back(model.classes() > 0 ? likeliest_class(out, model.forest().class_threshold)
                                        : -1);
  }
  for (int k = 0; k <= model.classes(); ++k) add_text(model.schema().class_labels, k, cases);
  for (int k = 0; k <= model.outputs(); ++k) add_text(model.output_names(), k, cases);
  for (const Feature& feature : model.schema().features) {
    add_text({&feature.name, model.schema().features[0].name.empty() ? 0U : 1U}, 0, cases);
    const std::vector<std::string>& labels = feature.categories;
    for (std::size_t code = 0; code <= labels.size(); ++code) {
      add_text(labels, code, cases);
      if (code == labels.size()) break;
      const auto found = std::ranges::find(labels, labels[code].c_str());
      cases.push_back(found == labels.end() ? -1 : static_cast<double>(found - labels.begin()));
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  std::vector<Model> models = made_up_models();
  for (int i = 2; i < argc; ++i) models.push_back(Model::load(argv[i]));
  std::ofstream source(argv[1] + std::string("/models.c"));
  std::vector<double> cases;
  std::string list = "#define MODELS";
  for (std::size_t i = 0; i < models.size(); ++i) {
    const std::string prefix = "m" + std::to_string(i);
    source << c_source(models[i], prefix);
    list += " MODEL(" + prefix + "),";
    add_cases(models[i], cases);
  }
  source << list << '\n';
  save_file(argv[1] + std::string("/cases"),
            {reinterpret_cast<const char*>(cases.data()), cases.size() * sizeof(double)});
  return source.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
