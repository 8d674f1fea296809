#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>

#include "real_tables.hpp"

namespace bench {
namespace {

std::vector<float> read_idx(const std::string& path, std::size_t header, std::size_t count) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(path.c_str(), "rb"), gzclose);
  std::vector<std::uint8_t> bytes(header + count);
  if (!in || gzfread(bytes.data(), bytes.size(), 1, in.get()) != 1) {
    throw std::runtime_error("cannot read " + path);
  }
  return {bytes.data() + header, bytes.data() + bytes.size()};
}

Rows load_images(const std::string& stem, std::size_t count) {
  constexpr std::size_t pixels = 784;
  const std::vector<float> values = read_idx(stem + "-images-idx3-ubyte.gz", 16, count * pixels);
  Rows rows;
  rows.dense = decltype(rows.dense)::Map(values.data(), static_cast<Eigen::Index>(count), pixels);
  rows.labels = read_idx(stem + "-labels-idx1-ubyte.gz", 8, count);
  return rows;
}

std::nullopt_t skip(const std::string& name, const std::string& reason) {
  std::cerr << "Skipped " << name << ": " << reason << ".\n";
  return std::nullopt;
}

}  // namespace

const std::vector<std::string>& workload_names() {
  static const std::vector<std::string> names{"letter",  "adult",   "diamonds", "flights",
                                              "fashion", "dense31", "dense255", "sparse"};
  return names;
}

std::optional<Workload> load_workload(const std::string& name) {
  if (name == "letter") return load_table(SPINNEY_EXAMPLE_DATA "/letter", "letter", true);
  if (name == "sparse") return generate_sparse(200'000, 5'000);
  if (name == "dense31" || name == "dense255") {
    Workload workload = generate_dense(1'000'000, 28);
    workload.leaves = name == "dense31" ? 31 : 255;
    return workload;
  }
  if (name == "trees1000") {
    Workload workload = generate_dense(200'000, 28);
    workload.rounds = 1000;
    return workload;
  }
  const char* data = std::getenv("SPINNEY_DATA");
  if (std::ranges::count(workload_names(), name) == 0) {
    for (const char* collection : {"large", "suite"}) {
      if (data == nullptr || !std::filesystem::exists(std::filesystem::path(data) / collection))
        continue;
      for (const SmallSet& set : small_sets(collection)) {
        if (set.name == name) return set.load();
      }
    }
    throw std::runtime_error("no workload is called " + name);
  }
  if (name == "fashion") {
    const std::string folder = "/usr/share/datasets/fashion-mnist";
    if (!std::filesystem::exists(folder))
      return skip(name, "dataset-fashion-mnist is not installed");
    return Workload{
        load_images(folder + "/train", 60'000), load_images(folder + "/t10k", 10'000), 10, {}, 10};
  }
  if (data == nullptr) return skip(name, "SPINNEY_DATA is not set");
  const std::map<std::string, std::string> labels{
      {"adult", "income"}, {"diamonds", "price"}, {"flights", "late"}};
  return load_table(std::string(data) + "/" + name, labels.at(name), name != "diamonds");
}

}  // namespace bench
