#include <filesystem>

#include "compatibility/version2_account.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("models of release 1.1 open whole, and predict what they did", "[compatibility]") {
  int models = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(SPINNEY_TEST_FOLDER "/compatibility/version2")) {
    if (file.path().extension() != ".spinney") continue;
    CAPTURE(file.path().string());
    const std::string expected = read_file(file.path().string() + ".account");
    const Model model = Model::load(file.path());
    CHECK((version2::account(model) == expected));
    CHECK((version2::account(Model::from_bytes(model.to_bytes())) == expected));
    ++models;
  }
  CHECK(models >= 23);
}

}  // namespace test
