#pragma once

// HTML in which text is escaped unless it is marked as markup.

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/explain/describe.hpp"

namespace spinney::detail::report {

struct Html {
  std::string source;

  Html& operator+=(const Html& more) {
    source += more.source;
    return *this;
  }
};

/// A string literal is markup, and a std::string is text. A real number is a position in pixels.
template <class Part>
void append_html(std::string& source, const Part& part) {
  if constexpr (std::is_same_v<Part, Html>) {
    source += part.source;
  } else if constexpr (std::is_same_v<Part, std::string>) {
    for (const char c : part) {
      const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
      source += special ? concat("&#", int{c}, ";") : std::string(1, c);
    }
  } else if constexpr (std::is_floating_point_v<Part>) {
    append_text(source, math::is_finite(part) ? std::round(10 * part) / 10 : 0);
  } else {
    static_assert(std::is_integral_v<Part> || std::is_convertible_v<Part, const char*>);
    append_text(source, part);
  }
}

template <class... Parts>
Html html(const Parts&... parts) {
  Html joined;
  (append_html(joined.source, parts), ...);
  return joined;
}

struct Tab {
  std::string name;
  Html content;
};

/// Switched by radio buttons, so the page needs no script. `group` is unique in the page.
inline Html tabs(const char* group, const std::vector<Tab>& all) {
  if (all.size() == 1) return all[0].content;
  Html joined;
  for (std::size_t i = 0; i < all.size(); ++i) {
    joined += html("<input type=radio name=", group, " id=", group, i, i == 0 ? " checked" : "",
                   "><label for=", group, i, ">", printable(all[i].name, 24), "</label><div>",
                   all[i].content, "</div>");
  }
  return html("<div class=tabs>", joined, "</div>");
}

inline Html figure(const std::string& caption, const Html& content) {
  return html("<figure><figcaption>", caption, "</figcaption>", content, "</figure>");
}

inline Html note(const std::string& text) { return html("<p class=note>", text, "</p>"); }

inline Html warning_list(const std::vector<Warning>& warnings) {
  Html list;
  for (const Warning& warning : warnings) {
    std::string text = printable(warning.message, 400);
    std::erase(text, '`');
    list += html("<p><b>Warning:</b> ", text, ".</p>");
  }
  return list;
}

/// It is rounded to a tenth of a percent, or closer if the share would pass for none or for all.
inline std::string percent_text(double share) {
  const long tenths = std::lround(1000 * share);
  constexpr double rounding = 1e-12;
  if (tenths == 0 && share > 0) return concat(number_text(100 * share, 2), "%");
  if (tenths == 1000 && share < 1 - rounding) return "over 99.9%";
  return concat(tenths / 10, ".", tenths % 10, "%");
}

inline Html headings(std::initializer_list<const char*> names) {
  Html cells;
  for (const char* name : names) cells += html("<th>", name, "</th>");
  return cells;
}

inline Html table(const Html& header, const Html& rows, const char* kind = "") {
  return html("<div class=scroll><table class='", kind, "'><thead><tr>", header,
              "</tr></thead><tbody>", rows, "</tbody></table></div>");
}

/// A cell with its number over a bar. `full` is the size that fills it.
inline Html bar_cell(double value, double full, const std::string& text) {
  return html("<td class='bar", value < 0 ? " bad" : "",
              "' style='--w:", full > 0 ? 100 * std::abs(value) / full : 0, "%'>", text, "</td>");
}

/// A cell shaded by `share`, from -1 to 1.
inline Html heat_cell(double share, const std::string& text, const std::string& tip) {
  const double depth = std::sqrt(std::abs(share));
  return html("<td class='", share < 0 ? "bad" : "", depth > 0.62 ? " deep" : "",
              "' style='--a:", 100 * depth, "%' title='", tip, "'>", text, "</td>");
}

}  // namespace spinney::detail::report
