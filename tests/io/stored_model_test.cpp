#include "io/reference_model.hpp"
#include "support/catch.hpp"

namespace test {

TEST_CASE("a stored model loads, and this machine trains its very bytes", "[io]") {
  const Model stored = Model::load(SPINNEY_TEST_FOLDER "/io/reference.spinney");
  CHECK(stored.rounds() == 8);
  CHECK(stored.schema().features[6].categories[2] == "blue");
  CHECK((stored.to_bytes() == reference_model().to_bytes()));
}

}  // namespace test
