#include "cli/bytes.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "cli/refusal.hpp"

namespace cli {
namespace {

std::FILE* open_file(const std::string& path) {
  if (path != standard_input) return std::fopen(path.c_str(), "rb");
  static bool is_used = false;
  if (std::exchange(is_used, true)) throw Refusal("only one file can be -, the standard input");
  return fdopen(dup(STDIN_FILENO), "rb");
}

/// zlib's own `gzread` drops what follows the last member, and does not tell.
class ByteReader {
 public:
  explicit ByteReader(const std::string& path) : path_(path), file_(open_file(path), std::fclose) {
    if (!file_) throw Refusal("cannot open " + path + ": " + std::strerror(errno));
    constexpr int gzip_only = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
  }
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader() { inflateEnd(&stream_); }

  void read(const std::function<void(std::string_view)>& use) {
    while (refill().starts_with("\x1f\x8b")) unpack_member(use);
    for (; !refill().empty(); held_ = {}) use(held_);
  }

 private:
  static constexpr std::size_t part_bytes = 1 << 20;

  /// At least two bytes, unless the file has fewer left.
  std::string_view refill() {
    if (held_.size() >= 2) return held_;
    const std::size_t kept = held_.size();
    if (kept == 1) packed_[0] = held_[0];
    const std::size_t read = std::fread(&packed_[kept], 1, part_bytes - kept, file_.get());
    if (std::ferror(file_.get()) != 0) refuse(std::strerror(errno));
    return held_ = {packed_.data(), kept + read};
  }

  void unpack_member(const std::function<void(std::string_view)>& use) {
    inflateReset(&stream_);
    for (int status = Z_OK; status != Z_STREAM_END;) {
      refill();
      stream_.next_in = reinterpret_cast<Bytef*>(&packed_[held_.data() - packed_.data()]);
      stream_.avail_in = static_cast<uInt>(held_.size());
      stream_.next_out = reinterpret_cast<Bytef*>(plain_.data());
      stream_.avail_out = part_bytes;
      status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) {
        refuse(stream_.msg != nullptr ? stream_.msg : "unexpected end of file");
      }
      held_.remove_prefix(held_.size() - stream_.avail_in);
      if (stream_.avail_out < part_bytes) use({plain_.data(), part_bytes - stream_.avail_out});
    }
    while (refill().starts_with('\0')) held_.remove_prefix(1);  // padding, which gzip allows
  }

  [[noreturn]] void refuse(const char* problem) const {
    throw Refusal("cannot read " + path_ + ": " + problem);
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  z_stream stream_{};
  std::vector<char> packed_ = std::vector<char>(part_bytes + 1);
  std::vector<char> plain_ = std::vector<char>(part_bytes);
  std::string_view held_;  // the part of `packed_` that is yet to be used
};

}  // namespace

void read_bytes(const std::string& path, const std::function<void(std::string_view)>& use) {
  ByteReader(path).read(use);
}

}  // namespace cli
