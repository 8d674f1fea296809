#include <filesystem>
#include <map>
#include <set>
#include <spinney/io/native.hpp>
#include <string>

#include "fuzz/targets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("the fuzzers' seeds, and all that they have found, pass every target", "[fuzz]") {
  int files = 0;
  for (const std::string folder :
       {"/fuzz/seeds", "/peers/models", "/peers/catboost", "/compatibility/version1",
        "/compatibility/version2", "/compatibility/version3"}) {
    for (const auto& file : std::filesystem::directory_iterator(SPINNEY_TEST_FOLDER + folder)) {
      if (file.path().extension() == ".gz") continue;
      CAPTURE(file.path().string());
      const std::string bytes = read_file(file.path());
      for (const auto target : {fuzz::spinney_model, fuzz::lightgbm_model, fuzz::xgboost_model,
                                fuzz::catboost_model, fuzz::libsvm_rows, fuzz::named_values}) {
        CHECK_NOTHROW(target(bytes));
      }
      ++files;
    }
  }
  CHECK(files > 100);
}

TEST_CASE("every section of the format, and every derivation, is in some seed", "[fuzz]") {
  std::map<std::string_view, bool> is_seeded;
  std::set<Derivation> derivations;
  for (const auto& file : std::filesystem::directory_iterator(SPINNEY_TEST_FOLDER "/fuzz/seeds")) {
    const std::string bytes = read_file(file.path());
    if (!bytes.starts_with("\x89spinney\3")) continue;
    const Forest forest = detail::native::read(bytes);
    detail::ByteWriter unused;
    detail::native::for_each_section(
        unused, forest,
        [&](std::string_view name, bool is_needed, auto) { is_seeded[name] |= is_needed; });
    for (const DerivedColumn& column : forest.derived) derivations.insert(column.kind);
  }
  for (const auto& section : is_seeded) {
    INFO(section.first);
    CHECK(section.second);
  }
  CHECK(derivations.size() == 6);
}

}  // namespace test
