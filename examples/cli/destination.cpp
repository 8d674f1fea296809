#include "cli/destination.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/refusal.hpp"

namespace cli {
namespace {

/// A file is saved beside its place and then renamed, so it is the folder that must take it.
/// Only trying tells: permissions say nothing of a full disk, or to root. Sets `errno`.
bool can_write(const std::filesystem::path& out) {
  namespace fs = std::filesystem;
  if (fs::exists(out) && !fs::is_regular_file(out)) return access(out.c_str(), W_OK) == 0;
  std::string trial = fs::weakly_canonical(fs::absolute(out)).parent_path() / ".spinney-XXXXXX";
  const int file = mkstemp(trial.data());
  if (file < 0) return false;
  unlink(trial.c_str());
  const bool written = write(file, "", 1) == 1;
  close(file);
  return written;
}

}  // namespace

void check_destination(const std::string& out, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  if (out == "-") throw Refusal("- is the standard input, and cannot be written; name a file");
  if (!fs::is_directory(fs::absolute(out).parent_path())) {
    throw Refusal("cannot write " + out + ": its folder does not exist");
  }
  if (fs::is_directory(out)) throw Refusal("cannot write " + out + ": it is a folder");
  for (const std::string& input : inputs) {
    if (std::error_code ignored; fs::equivalent(out, input, ignored)) {
      throw Refusal(("writing " + out).append(" would overwrite ").append(input));
    }
  }
  if (!can_write(out)) throw Refusal("cannot write " + out + ": " + std::strerror(errno));
}

void check_beside_out(const std::string& flag, const std::string& path, const std::string& out,
                      const std::vector<std::string>& inputs) {
  if (path.empty()) return;
  check_destination(path, inputs);
  using std::filesystem::absolute, std::filesystem::weakly_canonical;
  if (!out.empty() && weakly_canonical(absolute(path)) == weakly_canonical(absolute(out)))
    throw Refusal(flag + " and --out name the same file");
}

}  // namespace cli
