#include "cli/lines.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "cli/refusal.hpp"

namespace cli {

void read_lines(const std::string& path,
                const std::function<void(std::string_view, std::size_t)>& use) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(path.c_str(), "rb"), gzclose);
  if (!in) throw Refusal("cannot open " + path + ": " + std::strerror(errno));
  std::vector<char> buffer(1 << 20);
  std::string line;
  std::size_t number = 1;
  bool after_cr = false;
  for (bool first = true;; first = false) {
    const int size = gzread(in.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    int status = Z_OK;
    const char* message = gzerror(in.get(), &status);
    if (status != Z_OK) throw Refusal(std::string("cannot read ") + message);
    if (size == 0) break;
    std::string_view bytes(buffer.data(), size);
    if (first && bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    if (bytes.find('\0') != std::string_view::npos) {
      throw Refusal(path + " has NUL bytes, as UTF-16 and workbooks do; save it as UTF-8 text");
    }
    while (!bytes.empty()) {
      if (std::exchange(after_cr, false) && bytes[0] == '\n') bytes.remove_prefix(1);
      const auto end = std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; });
      line.append(bytes.begin(), end);
      if (line.size() > max_line_bytes) throw Refusal(path, number, " is over the limit of 64 MiB");
      if (end == bytes.end()) break;
      after_cr = *end == '\r';
      bytes = {end + 1, bytes.end()};
      use(line, number++);
      line.clear();
    }
  }
  if (!line.empty()) use(line, number);
}

}  // namespace cli
