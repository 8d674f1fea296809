#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace cli {

/// The path that stands for it.
inline constexpr std::string_view standard_input = "-";

/// Calls `use` with each part of a file in turn. A gzipped file is unpacked.
void read_bytes(const std::string& path, const std::function<void(std::string_view)>& use);

}  // namespace cli
