#include <fcntl.h>
#include <sys/stat.h>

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

TEST_CASE("a link to a file that is not there yet stays a link", "[io]") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  fs::create_directory(folder / "inner");
  fs::create_symlink("../real", folder / "inner/next");
  fs::create_symlink("inner/next", folder / "link");
  check_can_save(folder / "link");
  save_file(folder / "link", "new");
  CHECK((fs::is_symlink(folder / "link") && fs::is_symlink(folder / "inner/next")));
  CHECK(read_file(folder / "real") == "new");
  CHECK(folder.files() == 3);
  fs::create_symlink("loop", folder / "loop");
  check_error(ErrorCode::io, {"loop"}, [&] { save_file(folder / "loop", "new"); });
}

TEST_CASE("a path that names an open descriptor is written through it", "[io]") {
  const TemporaryFolder folder;
  folder.write("log", "line\n");
  const int log = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  std::filesystem::create_symlink("/dev/fd/" + std::to_string(log), folder / "out");
  check_can_save(folder / "out");
  save_file(folder / "out", "one\n");
  save_file("/proc/self/fd/" + std::to_string(log), "two\n");
  close(log);
  CHECK(read_file(folder / "log") == "line\none\ntwo\n");
  check_error(ErrorCode::io, {"out"}, [&] { save_file(folder / "out", "closed"); });
}

TEST_CASE("a saved file keeps its owner and group, where they may be set", "[io]") {
  const TemporaryFolder folder;
  folder.write("model", "old");
  const std::string path = folder / "model";
  const bool is_given_away = chown(path.c_str(), 1234, 1234) == 0;
  chmod(path.c_str(), 0640);
  save_file(path, "new");
  struct stat saved = {};
  REQUIRE(stat(path.c_str(), &saved) == 0);
  CHECK(saved.st_uid == (is_given_away ? 1234 : geteuid()));
  CHECK(saved.st_gid == (is_given_away ? 1234 : getegid()));
  CHECK((saved.st_mode & 07777) == 0640);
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
