#include <functional>
#include <locale>
#include <spinney/model.hpp>
#include <sstream>
#include <string>

#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/locales.hpp"
#include "support/models.hpp"

namespace test {
TEST_CASE("the checksum is CRC-32", "[io]") { CHECK(detail::crc32("123456789") == 0xcbf43926); }

TEST_CASE("a model survives a round trip whole, whatever its names and the locale", "[io]") {
  Forest forest = random_forest(1, 3, 4, 20);
  forest.schema.features = {{"a b=c:d"},
                            {"line\r\nbreak", true, {"", "é", std::string(1, '\0')}},
                            {""},
                            {"花"},
                            {"\xff"}};
  forest.schema.class_labels = {"1,5", " ", "\""};
  const Model model(forest);
  CHECK((Model::from_bytes(model.to_bytes()).forest() == forest));

  std::stringstream stream;
  stream.imbue(std::locale(stream.getloc(), new GermanNumbers));
  model.save(stream);
  model.first_rounds(1).save(stream);
  CHECK((Model::load(stream).to_bytes() == model.to_bytes()));
  CHECK(Model::load(stream).rounds() == 1);
}

namespace {

/// Columns 5 to 8 are derived, of four kinds.
Forest forest_with_derived() {
  Forest forest = random_forest(4, 2, 2, 6, 9);
  forest.schema.features.resize(5);
  forest.derived = {{"z", Derivation::standard, {0}, {-1, 4, 0.5, 2}},
                    {"sum\n", Derivation::linear, {5, 1}, {0.5, -1, 2}},
                    {"", Derivation::ratio, {6, 2}},
                    {"pair", Derivation::lookup, {3, 4}, {1, 2, 3}, {1, std::uint64_t{1} << 32}}};
  return forest;
}

/// Each is a name and its bytes.
using Sections = std::vector<std::pair<std::string, std::string>>;

/// A file of version 2, for a forest that has no trees.
std::string with_sections(const Forest& forest, const Sections& sections) {
  detail::ByteWriter body;
  detail::native::transfer_head(body, forest);
  body.fields(std::uint32_t{0});
  body.dictionary(sections, [&](const std::string& text) { body.text(text); });
  return detail::native::framed(2, body.bytes);
}

/// Numbers of every kind, in all the places that need not be finite, and sets in no order.
Forest forest_of_odd_numbers(int seed) {
  Random random(seed);
  const auto odd = [&] {
    return random.one_of({0.0, -0.0, 5e-324, -1e-310, 1e-160, 1.0, 3.0, 1e160, -1.7e308,
                          random.signed_unit(), double{static_cast<float>(random.unit())}});
  };
  const auto wild = [&] { return random.one_of({odd(), odd(), -math::nan, math::infinity}); };
  const auto spoil = [&](Leaf& leaf) {
    leaf = {odd(), wild(), random.one_of<std::uint64_t>({0, 1, 7, 1ULL << 63, ~0ULL})};
  };
  Forest forest = mixed_forest(seed, 3, 4, 12);
  forest.attributes = {{"l2", random.one_of({"0", "1", "nan"})},
                       {"learning_rate", random.one_of({"0", "0.1", "1e-300"})}};
  for (Tree& tree : forest.trees) {
    for (double& value : tree.values) value = odd();
    for (Leaf& leaf : tree.leaves) {
      spoil(leaf);
      if (seed % 2 == 0) tree.leaf_ids.push_back(random.below(200) - 100);
    }
    std::vector<std::int32_t> sets{-5, 1 << 30};
    for (std::size_t n = tree.nodes.size(); n-- > 0;) {
      Node& node = tree.nodes[n];
      spoil(node.unsplit);
      node.gain = wild();
      node.threshold = odd();
      if (random.chance(0.3)) std::swap(node.left, node.right);
      const auto codes = tree.left_categories(node);
      node.first_category = static_cast<std::uint32_t>(sets.size());
      sets.insert(sets.end(), codes.begin(), codes.end());
    }
    tree.categories = sets;
  }
  return forest;
}

/// The trees' bits, which tell NaNs and zeros apart.
std::string bits_of_trees(const Forest& forest) {
  detail::ByteWriter out;
  const auto number = [&](auto value) { out.fields(value); };
  const auto leaf = [&](const Leaf& l) { out.fields(l.value, l.hessian, l.rows); };
  for (const Tree& tree : forest.trees) {
    out.list(tree.nodes, [&](const Node& n) {
      out.fields(n.feature, n.left, n.right, n.categorical, n.missing, n.missing_left,
                 n.float_codes, n.threshold, n.first_category, n.category_count, n.gain);
      leaf(n.unsplit);
    });
    out.list(tree.leaves, leaf);
    out.list(tree.categories, number);
    out.list(tree.leaf_ids, number);
    out.list(tree.values, number);
  }
  return out.bytes;
}

}  // namespace

TEST_CASE("saving keeps every bit of any tree", "[io]") {
  for (int seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Model model(forest_of_odd_numbers(seed));
    CHECK((bits_of_trees(Model::from_bytes(model.to_bytes()).forest()) ==
           bits_of_trees(model.forest())));
  }
}

TEST_CASE("a trained model takes under two fifths of its size in memory", "[io]") {
  const Forest forest = Model::load(SPINNEY_TEST_FOLDER "/io/reference.spinney").forest();
  Forest bare = forest;
  bare.trees.clear();
  CHECK(detail::native::write(forest).size() - detail::native::write(bare).size() <
        bits_of_trees(forest).size() * 2 / 5);
}

TEST_CASE("a file is large enough for the memory that it claims, or is refused", "[io]") {
  Forest forest = random_forest(1, 1, 0, 0);
  forest.trees.assign(20'000, {.leaves = {{}}});
  const std::string body = detail::native::write_coded_body(forest);
  CHECK(body.size() > 15'000);
  CHECK((model_from(detail::native::framed(3, body)).forest() == forest));
  check_model_refused(detail::native::framed(3, body.substr(0, 5000)), {"ends too early"});
  check_model_refused(detail::native::framed(3, body + '\0'), {"bytes after"});
}

TEST_CASE("derived columns survive a round trip, and share their keys", "[io]") {
  Forest forest = forest_with_derived();
  DerivedColumn cross = forest.derived.back();
  Random random(1);
  while (cross.keys.size() < 500)
    cross.keys.push_back(cross.keys.back() + 1 + (std::uint64_t{1} << 25) * random.below(200));
  cross.keys.push_back(~0ULL);
  cross.numbers.assign(cross.keys.size() + 1, 1);
  forest.derived.push_back(cross);
  const std::size_t once = Model(forest).to_bytes().size();
  forest.derived.push_back(cross);
  const auto twice = Model(forest).to_bytes();
  CHECK((Model::from_bytes(twice).forest() == forest));
  CHECK(twice.size() < once + 30);
}

TEST_CASE("version 2 has derived columns in the layout that is documented", "[io]") {
  Forest forest = random_forest(1, 1, 0, 0);
  detail::ByteWriter section;
  section.fields(1U, 1U, 'm', std::uint8_t{3}, 1U, 4U, 2U, 0.5, -1.0, 1U, std::uint64_t{7});
  const std::string file = with_sections(forest, {{"derived", section.bytes}});
  forest.derived = {{"m", Derivation::lookup, {4}, {0.5, -1}, {7}}};
  CHECK((model_from(file).forest() == forest));
  for (std::size_t size = 0; size < section.bytes.size(); ++size) {
    check_model_refused(with_sections(forest, {{"derived", section.bytes.substr(0, size)}}),
                        {"ends too early"});
  }
}

TEST_CASE("a file with bad derived columns is refused, with its fault", "[io]") {
  using Derived = std::vector<DerivedColumn>;
  const auto check = [](std::string_view fault, void (*spoil)(Forest&, Derived&)) {
    Forest forest = forest_with_derived();
    spoil(forest, forest.derived);
    check_model_refused(detail::native::write(forest), {fault});
  };
  check("unknown kind", [](Forest&, Derived& d) { d[2].kind = static_cast<Derivation>(99); });
  check("wrong shape", [](Forest&, Derived& d) { d[0].numbers[0] = 5; });
  check("wrong shape", [](Forest&, Derived& d) { d[0].keys = {1}; });
  check("wrong shape", [](Forest&, Derived& d) { d[1].numbers.pop_back(); });
  check("wrong shape", [](Forest&, Derived& d) { d[2].sources.pop_back(); });
  check("wrong shape", [](Forest&, Derived& d) { d[3].sources.push_back(0); });
  check("wrong shape", [](Forest&, Derived& d) { d[3].numbers.pop_back(); });
  check("wrong shape", [](Forest&, Derived& d) { d[3].keys = {1, 1}; });
  check("not finite", [](Forest&, Derived& d) { d[1].numbers[0] = math::infinity; });
  check("not an earlier column", [](Forest&, Derived& d) { d[2].sources[0] = 7; });
  check("more than 4096", [](Forest&, Derived& d) { d.resize(4092, DerivedColumn(d[2])); });
  check("sparse indices", [](Forest& f, Derived&) { f.schema.sparse_indices = {1, 2, 3, 4, 5}; });
}

TEST_CASE("a model that is cut or changed at any byte is refused", "[io]") {
  const std::string whole =
      detail::native::write(GENERATE(random_forest(2, 2, 2, 4), mixed_forest(2, 2, 1, 4)));
  for (std::size_t i = 0; i < whole.size(); ++i) {
    CAPTURE(i);
    const std::string_view cause = i == 0 ? "empty" : "cut short";
    std::istringstream cut(whole.substr(0, i));
    check_error(ErrorCode::invalid_model, {cause}, [&] { return Model::load(cut); });
    check_error(ErrorCode::invalid_model, {cause}, [&] { return model_from(whole.substr(0, i)); });
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ 1 << i % 8);
    std::istringstream damaged(changed);
    check_error(ErrorCode::invalid_model, {"model"}, [&] { return Model::load(damaged); });
  }
  check_error(ErrorCode::invalid_model, {"after its end"},
              [&] { return model_from(whole + "\n"); });
}

TEST_CASE("other files and later versions are refused by name", "[io]") {
  check_error(ErrorCode::invalid_model, {"not a spinney, LightGBM or XGBoost model"},
              [] { return model_from("a,b\n1,2\n"); });
  std::string later = detail::native::write(random_forest(2, 1, 1, 1));
  later[8] = 9;
  check_error(ErrorCode::invalid_model, {"version 9"}, [&] { return model_from(later); });
}

TEST_CASE("places that say nothing new are not saved", "[io]") {
  const Model plain(random_forest(1, 3, 2, 5));
  Forest mixed = plain.forest();
  for (std::uint32_t t = 0; t < 6; ++t) mixed.places.push_back({t / 3, t % 3});
  CHECK((Model(mixed).to_bytes() == plain.to_bytes()));

  mixed.trees.push_back(mixed_forest(1, 3, 1, 5).trees[0]);
  mixed.places.push_back({2, 0});
  const Model model(mixed);
  CHECK((Model::from_bytes(model.to_bytes()).forest() == mixed));
  CHECK((model.first_rounds(2).to_bytes() == plain.to_bytes()));
}

TEST_CASE("a section that is unknown, repeated or too long is refused by name", "[io]") {
  const auto with = [](const Sections& sections) {
    return with_sections(random_forest(1, 2, 0, 0), sections);
  };
  const std::string no_places(4, '\0');
  CHECK(model_from(with({{"tree_places", no_places}})).outputs() == 2);
  check_model_refused(with({{"linear_leaves", "?"}}), {"\"linear_leaves\" is unknown"});
  check_model_refused(with({{"tree_places", no_places}, {"tree_places", no_places}}),
                      {"\"tree_places\" is there twice"});
  check_model_refused(with({{"tree_places", no_places + "?"}}),
                      {"\"tree_places\" has bytes after"});

  const Forest forest = random_forest(1, 2, 0, 0);
  const std::string later = "linear_leaves";
  detail::native::Coder<detail::native::BitEncoder> coder;
  detail::native::transfer_head(coder, forest);
  coder.text(later);
  check_model_refused(detail::native::framed(3, coder.finish()), {"\"linear_leaves\" is unknown"});
}

TEST_CASE("whatever loads under a valid checksum is safe to predict with", "[io]") {
  const std::string whole = detail::native::write(
      GENERATE(random_forest(3, 2, 2, 6), mixed_forest(3, 3, 2, 4), forest_with_derived()));
  Random random(1);
  int loaded = 0;
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    detail::ByteWriter file{whole.substr(0, whole.size() - 4)};
    file.bytes[random.below(static_cast<int>(file.bytes.size()))] =
        static_cast<char>(random.one_of({0, 1, 2, 127, 255}));
    file.fields(detail::crc32(file.bytes));
    try {
      const Model model = model_from(file.bytes);
      loaded += static_cast<int>(model.predict(Eigen::MatrixXd::Ones(1, model.features())).rows());
    } catch (const Error& error) {
      refused += error.code() == ErrorCode::invalid_model ? 1 : 0;
    }
  }
  CHECK(loaded + refused == 1000);
  CHECK(refused > 100);
}

TEST_CASE("a malformed forest is refused, with its fault", "[io]") {
  const auto check = [](std::string_view fault, const std::function<void(Forest&, Tree&)>& spoil) {
    Random random(1);
    Forest forest = random_forest(1, 2, 1, 0);
    spoil(forest, forest.trees[1] = random_tree(random, 3, 5));
    check_error(ErrorCode::invalid_model, {fault}, [&] { return Model(forest); });
  };
  check("tree 1 has an unknown feature", [](Forest&, Tree& tree) { tree.nodes[0].feature = 5; });
  check("out of range or shared", [](Forest&, Tree& tree) { tree.nodes[2].left = 0; });
  check("out of range or shared",
        [](Forest&, Tree& tree) { tree.nodes[2].left = tree.nodes[2].right; });
  check("number of leaves", [](Forest&, Tree& tree) { tree.leaves.pop_back(); });
  check("non-finite leaf", [](Forest&, Tree& tree) { tree.leaves[0].value = math::nan; });
  check("categories out of range", [](Forest&, Tree& tree) { tree.nodes[0].category_count = 99; });
  check("incomplete round", [](Forest& forest, Tree&) { forest.trees.pop_back(); });
  check("no places", [](Forest&, Tree& tree) { tree.values.resize(14); });
  check("two or more values", [](Forest&, Tree& tree) { tree.values.resize(15); });
  check("non-finite leaf", [](Forest&, Tree& tree) { tree.values.assign(14, math::nan); });
  check("number of places", [](Forest& forest, Tree&) { forest.places = {{0, 0}}; });
  check("out of order", [](Forest& forest, Tree&) { forest.places = {{0, 0}, {2, 1}}; });
  check("unknown output", [](Forest& forest, Tree&) { forest.places = {{0, 0}, {0, 2}}; });
  check("in the first round", [](Forest& forest, Tree&) { forest.places = {{0, 0}, {1, 1}}; });
  check("only one class", [](Forest& forest, Tree&) { forest.start_scores.pop_back(); });
  check("class labels", [](Forest& forest, Tree&) { forest.schema.class_labels = {"only"}; });
}

}  // namespace test
