#include "cli/destination.hpp"

#include <filesystem>
#include <spinney/model.hpp>

#include "cli/refusal.hpp"

namespace cli {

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
  spinney::check_can_save(out);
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
