#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>

namespace command {

/// A picture that gnuplot draws. Its script holds numbers and our own words, and never the user's.
class Figure {
 public:
  /// `file` is the name, without its ending, under which it is saved.
  explicit Figure(std::string file, int height = 300) : name{std::move(file)}, height_{height} {}

  std::string name;
  std::string script;

  /// A stand-in for the user's text, in quotes, which is as long and is replaced in the picture.
  std::string label(const std::string& text);

  /// Adds a series to the next `plot`, unless it has no points.
  void add(const std::string& points, const std::string& style);
  void plot();

  /// Throws if gnuplot fails.
  [[nodiscard]] std::string svg() const;

 private:
  int height_;
  std::vector<std::pair<std::string, std::string>> labels_;
  std::string clauses_;
  int series_ = 0;
};

inline constexpr const char* blue = "lc rgb '#0072b2'";
inline constexpr const char* grey = "lc rgb '#555d6b'";
inline constexpr const char* orange = "lc rgb '#d55e00'";

/// Leaves room around points that have error bars.
inline constexpr const char* point_style =
    "set offsets graph 0.04, graph 0.04, graph 0.08, graph 0.08\n"
    "set autoscale xfix; set errorbars small; set pointintervalbox 0; set format '%.10g'\n";

/// For `yerrorbars`; nothing if the interval is endless.
std::string error_bar(double place, arise::Interval interval);

/// Saves each as an SVG file in `folder`, if that is not empty.
void save_figures(const std::string& folder, const std::vector<Figure>& figures);

}  // namespace command
