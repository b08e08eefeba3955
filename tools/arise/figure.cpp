#include "figure.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "page.hpp"

namespace command {

std::string Figure::label(const std::string& text) {
  constexpr std::size_t longest = 28;
  std::string shown = printable(text);
  if (tools::characters(shown) > longest) shown = tools::first_characters(shown, longest - 1) + "…";
  std::string token = fmt::format("Q{}q", labels_.size());
  token.resize(std::max(token.size(), tools::characters(shown)), 'n');
  labels_.emplace_back(token, escaped(shown));
  return '\'' + token + '\'';
}

void Figure::add(const std::string& points, const std::string& style) {
  if (points.empty()) return;
  script += fmt::format("$series{} << END\n{}END\n", ++series_, points);
  clauses_ += fmt::format("{}$series{} {}", clauses_.empty() ? "" : ", ", series_, style);
}

void Figure::plot() { script += "plot " + std::exchange(clauses_, "") + '\n'; }

std::string Figure::svg() const {
  const std::string drawn = tools::gnuplot(fmt::format(
      "set terminal svg size 780,{} font 'sans-serif,13' noenhanced background 'white'\n"
      "set grid; set border 3; set tics nomirror; set key above\n{}",
      height_, script));
  // One pass, so that no text is taken for a stand-in in its turn.
  std::string out;
  std::size_t from = drawn.find("<svg");
  for (std::size_t at = drawn.find(">Q", from); at != std::string::npos;
       at = drawn.find(">Q", at + 1)) {
    const std::string token = drawn.substr(at + 1, drawn.find('<', at) - at - 1);
    const auto found = std::find_if(labels_.begin(), labels_.end(),
                                    [&](const auto& each) { return each.first == token; });
    if (found == labels_.end()) continue;
    out += drawn.substr(from, at + 1 - from) + found->second;
    from = at + 1 + token.size();
  }
  return out + drawn.substr(from);
}

std::string error_bar(double place, arise::Interval interval) {
  const double reach = interval.width() / 2;
  return reach < arise::infinity ? fmt::format("{} {} {}\n", place, interval.lower + reach, reach)
                                 : "";
}

void save_figures(const std::string& folder, const std::vector<Figure>& figures) {
  if (folder.empty()) return;
  std::filesystem::create_directories(folder);
  for (const Figure& figure : figures)
    tools::write_file(std::filesystem::path{folder} / (figure.name + ".svg"), figure.svg());
}

}  // namespace command
