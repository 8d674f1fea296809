// What needs no runtime. tests/peers/check_onnx.py has onnxruntime score the files.

#include <map>
#include <protozero/pbf_reader.hpp>
#include <spinney/onnx.hpp>
#include <string>

#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/models.hpp"

namespace test {

TEST_CASE("ONNX's metadata holds the schema, as JSON", "[io]") {
  Forest forest = random_forest(1, 2, 1, 3, 3);
  forest.schema = {
      {{"a \"b\""}, {"\xe9", true, {"grün", "\n"}}, {"day", false, {}, Notation::date}},
      {"no", "yes"},
      {"?"},
      {2, 5, 70}};
  const TemporaryFolder folder;
  save_onnx(Model(forest), folder / "model");
  const std::string file = read_file(folder / "model");
  CHECK(file == detail::as_text(onnx_bytes(Model(forest))));

  std::map<std::string, std::string> metadata;
  for (protozero::pbf_reader model(file); model.next(14);) {
    protozero::pbf_reader entry = model.get_message();
    REQUIRE(entry.next(1));
    std::string& text = metadata[entry.get_string()];
    REQUIRE(entry.next(2));
    text = entry.get_string();
  }
  CHECK(metadata["feature_names"] == R"(["a \u0022b\u0022", "\u00e9", "day"])");
  CHECK(metadata["feature_kinds"] == R"(["number", "category", "date"])");
  CHECK(metadata["categories"] == R"([[], ["grün", "\u000a"], []])");
  CHECK(metadata["class_labels"] == R"(["no", "yes"])");
  CHECK(metadata["missing_marks"] == R"(["?"])");
  CHECK(metadata["sparse_indices"] == "[2, 5, 70]");
  CHECK(metadata["link"] == R"("softmax")");
}

TEST_CASE("what ONNX's caller must do in spinney's place is warned of", "[io]") {
  Forest forest = random_forest(1, 1, 1, 3, 2);
  CHECK(onnx_warnings(Model(forest)).empty());
  forest.schema = {{{"day", false, {}, Notation::date}, {"b"}}, {}, {"?"}, {2, 5}};
  forest.absent_is_missing = true;
  set_origin(forest, {.has_offsets = true, .exposure_column = "years"});
  std::string all;
  for (const Warning& warning : onnx_warnings(Model(forest))) all += warning.message;
  check_contains(all, {"ONNX will not add the offsets", "\"years\"", "\"?\"", "seconds since 1970",
                       "absent sparse entry", "only the 2 columns"});
}

TEST_CASE("a model too large for ONNX is refused before it takes the memory", "[io]") {
  constexpr int outputs = 1 << 12;
  constexpr std::uint32_t codes = 1 << 16;
  Forest forest = random_forest(1, outputs, 0, 0);
  Tree tree{{{.left = ~0, .right = ~1, .categorical = true, .category_count = codes}}, {{}, {}}};
  for (std::uint32_t code = 0; code < codes; ++code) tree.categories.push_back(code);
  tree.values.resize(3 * outputs);
  forest.trees = {tree};
  forest.places = {{0, 0}};
  const HeapWatch heap;
  check_error(ErrorCode::invalid_model, {"ONNX's limit of 2 GiB"},
              [&] { return detail::onnx::write(forest, {}); });
  CHECK(heap.peak_bytes() < 1 << 20);
}

}  // namespace test
