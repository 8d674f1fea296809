#include "cli/lines.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "cli/bytes.hpp"
#include "cli/refusal.hpp"

namespace cli {

std::string ending_of(const std::filesystem::path& path) {
  std::string ending = path.extension();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending;
}

void read_lines(const std::string& path,
                const std::function<void(std::string_view, std::size_t)>& use) {
  std::string line;
  std::size_t number = 1;
  bool after_cr = false;
  bool first = true;
  read_bytes(path, [&](std::string_view bytes) {
    if (std::exchange(first, false) && bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    if (bytes.find('\0') != std::string_view::npos) {
      throw Refusal(
          path +
          " has NUL bytes, so it is not UTF-8 text; unpack it if it is zip, bzip2, xz or any other "
          "archive but gzip, and save UTF-16, a workbook or Parquet as UTF-8 CSV");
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
  });
  if (!line.empty()) use(line, number);
}

std::optional<std::string> file_beside(const std::string& path, const std::string& ending) {
  if (path == standard_input) return {};
  for (const std::string& beside : {path + ending, unzipped(path).string() + ending,
                                    unzipped(path).replace_extension(ending).string()}) {
    if (beside != path && std::filesystem::exists(beside)) return beside;
  }
  return {};
}

}  // namespace cli
