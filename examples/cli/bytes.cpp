#include "cli/bytes.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "cli/refusal.hpp"

namespace cli {

void read_bytes(const std::string& path, const std::function<void(std::string_view)>& use) {
  static bool input_is_used = false;
  if (path == standard_input && std::exchange(input_is_used, true))
    throw Refusal("only one file can be -, the standard input");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == standard_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"),
      gzclose);
  if (!file) throw Refusal("cannot open " + path + ": " + std::strerror(errno));
  constexpr unsigned part_bytes = 1 << 20;
  gzbuffer(file.get(), part_bytes / 4);
  std::vector<char> part(part_bytes);
  for (int size = 1; size > 0;) {
    size = gzread(file.get(), part.data(), part_bytes);
    int status = Z_OK;
    const std::string problem =
        gzerror(file.get(), &status);  // it starts with zlib's name for the file
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK) throw Refusal("cannot read " + path + problem.substr(problem.rfind(": ")));
    if (size > 0) use({part.data(), static_cast<std::size_t>(size)});
  }
}

}  // namespace cli
