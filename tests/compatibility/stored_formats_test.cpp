#include <filesystem>

#include "compatibility/version3_account.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("models of each format open whole, and predict what they did", "[compatibility]") {
  const auto check = [](const std::string& folder, std::string (*account)(const Model&)) {
    int models = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(SPINNEY_TEST_FOLDER "/compatibility/" + folder)) {
      if (file.path().extension() != ".spinney") continue;
      CAPTURE(file.path().string());
      const std::string expected = read_file(file.path().string() + ".account");
      const Model model = Model::load(file.path());
      CHECK((account(model) == expected));
      CHECK((account(Model::from_bytes(model.to_bytes())) == expected));
      ++models;
    }
    return models;
  };
  CHECK(check("version1", version1::account) >= 18);
  CHECK(check("version2", version2::account) >= 23);
  CHECK(check("version3", version3::account) >= 20);
}

}  // namespace test
