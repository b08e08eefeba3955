#include "page.hpp"

#include <exception>
#include <string_view>

#include <fmt/format.h>

#include "display.hpp"

namespace command {
namespace {

constexpr const char* page_head = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>arise report</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2rem; border-bottom: 1px solid #d5d9e0 }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0; white-space: pre-wrap; overflow-wrap: break-word }
tr + tr { border-top: 1px solid #e8eaee }
.scrolls { overflow-x: auto }
.columns td { font-variant-numeric: tabular-nums }
.columns tr.continued { border-top: 0 }
.labelled th { white-space: nowrap }
pre { padding: .7rem 1rem; background: #f3f5f8; white-space: pre-wrap; overflow-wrap: anywhere }
svg { max-width: 100%; height: auto }
.verdict { font-size: 1.15rem; overflow-wrap: anywhere; padding: .7rem 1rem; border-left: 5px solid #c77700; background: #fff6e5 }
.checked { border-color: #1a7f4b; background: #e9f7ef }
</style></head><body><h1>arise report</h1>
)";

/// One word to a shell, whatever it holds. What is not printable goes as bytes, in $'...'.
std::string shell_word(const std::string& word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  const bool is_printable = printable(word) == word;
  std::string text = is_printable ? "'" : "$'";
  for (const char c : word) {
    if (!is_printable && plain.find(c) == std::string_view::npos) {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      text += c == '\'' ? "'\\''" : std::string(1, c);
    }
  }
  return text + '\'';
}

}  // namespace

std::string escaped(const std::string& text) {
  std::string out;
  for (const char c : printable(text)) {
    out += std::string_view{"<>&\"'"}.find(c) != std::string_view::npos
               ? fmt::format("&#{};", int{c})
               : std::string(1, c);
  }
  return out;
}

std::string paragraph(const std::string& text) { return "<p>" + escaped(text) + "</p>\n"; }

std::string banner(const std::string& text, bool is_checked) {
  return fmt::format("<p class='verdict{}'>{}</p>\n", is_checked ? " checked" : "", escaped(text));
}

std::string html_table(const Rows& rows, bool heading_row) {
  std::string html = fmt::format("<div class='scrolls'><table class='{}'>\n",
                                 heading_row ? "columns" : "labelled");
  for (const std::vector<std::string>& row : rows) {
    html += row.front().empty() ? "<tr class='continued'>" : "<tr>";
    for (const std::string& cell : row) {
      const bool heading = heading_row ? &row == rows.data() : &cell == row.data();
      html += fmt::format("<{0}>{1}</{0}>", heading ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string chart(const Figure& figure) {
  try {
    return figure.svg();
  } catch (const std::exception& error) {
    return paragraph(std::string{"This chart needs gnuplot: "} + error.what());
  }
}

std::string command_section(const Request& request) {
  std::string line = "arise";
  for (const std::string& word : request.words) line += ' ' + shell_word(word);
  return "<h2>To repeat this run</h2>\n<pre>" + escaped(line) + "</pre>\n";
}

std::string page(const std::string& body) { return page_head + body + "</body></html>\n"; }

}  // namespace command
