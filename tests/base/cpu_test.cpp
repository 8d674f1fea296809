#include <sched.h>

#include <filesystem>
#include <locale>
#include <spinney/base/parallel/cpu.hpp>
#include <spinney/base/simd/isa.hpp>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("the best instruction set is one that the CPU has", "[base]") {
  CHECK(is_supported(best_isa()));
  CHECK(is_supported(Isa::portable));
  CHECK(best_isa() != Isa::best);
}

TEST_CASE("the default thread count follows the affinity mask", "[base]") {
  CHECK(holds_in_child([] { return pin_to_one_core() && available_threads() == 1; }));
}

TEST_CASE("the tightest cgroup quota counts, rounded up", "[base]") {
  const TemporaryFolder folder;
  const auto quota = [&] { return detail::cgroup_quota(folder / "membership", folder / "mount"); };
  CHECK(quota() == detail::no_quota);

  SECTION("version 2") {
    std::filesystem::create_directories(folder / "mount/pod/app");
    folder.write("membership", "0::/pod/app\n");
    folder.write("mount/pod/app/cpu.max", "max 100000\n");
    CHECK(quota() == detail::no_quota);
    folder.write("mount/pod/cpu.max", "250000 100000\n");
    CHECK(quota() == 3);
    struct SpacedDigits : std::numpunct<char> {
      [[nodiscard]] char do_thousands_sep() const override { return ' '; }
      [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    CHECK(holds_in_child([&] {
      std::locale::global(std::locale(std::locale::classic(), new SpacedDigits));
      return quota() == 3;
    }));
    folder.write("mount/pod/app/cpu.max", "10000 100000\n");
    CHECK(quota() == 1);
  }
  SECTION("version 1") {
    std::filesystem::create_directories(folder / "mount/cpu,cpuacct/app");
    folder.write("membership", "5:cpuset:/other\n4:cpu,cpuacct:/app\n");
    folder.write("mount/cpu,cpuacct/app/cpu.cfs_period_us", "100000\n");
    folder.write("mount/cpu,cpuacct/app/cpu.cfs_quota_us", "-1\n");
    CHECK(quota() == detail::no_quota);
    folder.write("mount/cpu,cpuacct/app/cpu.cfs_quota_us", "400000\n");
    CHECK(quota() == 4);
    folder.write("membership", "4:cpuacct,cpu:/app\n");
    CHECK(quota() == 4);
  }
}

}  // namespace test
