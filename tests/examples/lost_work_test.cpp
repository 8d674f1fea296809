// Signals, closed pipes, and tables that are far wider than their contents.

#include <sys/wait.h>

#include <spinney/model.hpp>

#include "examples/program.hpp"

namespace test {

using detail::concat;

TEST_CASE("training tries its output first, and outlives a signal or a closed pipe", "[examples]") {
  const Desk desk;
  desk.write("t.csv", rows_of("x,y", 99, [](int i) { return concat(i, ",", i * i); }));
  const std::string early = desk.said("train t.csv --label y --out /proc/m", false);
  CHECK(early.starts_with("spinney: cannot write /proc/m"));

  const auto status_of = [&](const std::string& script) {
    return WEXITSTATUS(std::system(concat("cd '", desk / "", "' && ", script).c_str()));
  };
  const std::string train = "'" SPINNEY_PROGRAM "' train t.csv --label y --threads 1 ";
  for (const int signal : {2, 15}) {
    CHECK(status_of(concat("rm -f state m; ", train,
                           "--out m --rounds 100000000 --checkpoint state 2>errors & "
                           "while kill -0 $! && ! test -e state; do sleep 0.01; done; kill -",
                           signal, " $!; wait $!")) == 128 + signal);
    const int rounds = Model::load(desk / "m").rounds();
    check_contains(read_file(desk / "errors"), {concat("Saved the ", rounds, " rounds so far")});
  }
  // The pipe's one reader is gone before the program starts.
  CHECK(status_of("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && " + train +
                  "--out piped 2>&4 >out") == 0);
  CHECK(Model::load(desk / "piped").rounds() == 100);
}

TEST_CASE("a model of a very wide LibSVM file has only the columns in use", "[examples]") {
  const Desk desk;
  const auto rows = [](int index) {
    return rows_of("", 60,
                   [=](int i) { return i % 2 == 0 ? "0 3:1" : concat("10 3:1 ", index, ":1"); });
  };
  desk.write("a.svm", rows(16'000'000));
  check_contains(desk.said("train a.svm --out m --loss l2 --increasing 16000000"),
                 {"features: 16000001"});
  CHECK(Model::load(desk / "m").schema().sparse_indices ==
        std::vector<std::int32_t>{3, 16'000'000});
  desk.write("b.svm", "0 1:5 15999999:1\n0 0:1 16000000:1\n");
  desk.prints("predict m b.svm", {0, 10});
  desk.write("c.svm", rows(77));
  desk.said("train c.svm --out more --start-from m");
  desk.prints("predict more c.svm", {0, 10});
  desk.prints("predict more b.svm", {0, 10});
}

}  // namespace test
