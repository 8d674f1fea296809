#include <filesystem>
#include <spinney/model.hpp>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/files.hpp"
#include "support/forests.hpp"

namespace test {

TEST_CASE("a save that fails part of the way leaves the old file whole", "[io]") {
  const TemporaryFolder folder;
  const Model old(random_forest(1, 1, 2, 3));
  old.save(folder / "model");
  const rlim_t room = GENERATE(0, 10, 5000);
  CHECK(holds_in_child([&] {
    return fails_on_full_disk(room,
                              [&] { Model(random_forest(2, 1, 50, 30)).save(folder / "model"); });
  }));
  CHECK((Model::load(folder / "model").forest() == old.forest()));
  CHECK(folder.files() == 1);
}

TEST_CASE("saving over a file follows its link and keeps its permissions", "[io]") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  folder.write("real", "old");
  fs::permissions(folder / "real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder / "link");
  Model(random_forest(1, 1, 2, 3)).save(folder / "link");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(Model::load(folder / "real").rounds() == 2);
  CHECK(fs::status(folder / "real").permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a path that fails is named", "[io]") {
  const TemporaryFolder folder;
  const Model model(random_forest(1, 1, 2, 3));
  check_error(ErrorCode::io, {"absent/model", "No such"},
              [&] { model.save(folder / "absent/model"); });
  check_error(ErrorCode::io, {"absent", "No such"}, [&] { return Model::load(folder / "absent"); });
  check_error(ErrorCode::io, {"spinney-test"}, [&] { return Model::load(folder / ""); });
  folder.write("notes.txt", "hello");
  check_error(ErrorCode::invalid_model, {"notes.txt"},
              [&] { return Model::load(folder / "notes.txt"); });
}

}  // namespace test
