#include "charts.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <arise/solver/past.hpp>

namespace command {
namespace {

using namespace arise;

/// Up to this many numbered points each have a tick.
constexpr std::size_t most_ticks = 20;

constexpr const char* point_style =
    "set offsets graph 0.04, graph 0.04, graph 0.08, graph 0.08\n"
    "set autoscale xfix; set errorbars small; set pointintervalbox 0; set format '%.10g'\n";

/// The data and the plot clauses of a chart, without the series that are empty.
class Plot {
 public:
  void add(const std::string& points, const std::string& style) {
    if (points.empty()) return;
    data_ += fmt::format("$series{} << END\n{}END\n", ++count_, points);
    clauses_ += fmt::format("{}$series{} {}", count_ > 1 ? ", " : "", count_, style);
  }

  [[nodiscard]] std::string script() const { return data_ + "plot " + clauses_ + '\n'; }

 private:
  int count_ = 0;
  std::string data_;
  std::string clauses_;
};

}  // namespace

// A new model for each of a few stages, since a journal keeps only the last.
std::string progress_script(const AnySolver& solver, const Result& result) {
  constexpr int first_stage = 5;
  constexpr double growth = 1.5;
  const Options& options = solver.options();
  std::string script = "$loss << END\n";
  for (int calls = first_stage; calls < result.evaluations;
       calls = static_cast<int>(growth * calls)) {
    Past stage{{solver.calls().begin(), solver.calls().begin() + calls}, {}, calls};
    AnySolver earlier{solver.space(),
                      {.noise = options.noise},
                      NamedRule{result.strategies.empty() ? "deviation" : "mixed"}};
    earlier.restore(std::move(stage));
    const Interval loss = earlier.result().model_loss;
    if (loss.upper < infinity) script += fmt::format("{} {} {}\n", calls, loss.lower, loss.upper);
  }
  script += fmt::format("{} {} {}\nEND\n", result.evaluations, result.model_loss.lower,
                        result.model_loss.upper);
  script += fmt::format(
      "set xlabel 'simulator calls'; set ylabel 'loss'; set xrange [0:{}]; set yrange [0:*]; set "
      "format '%.10g'\n",
      result.evaluations + 1);
  script +=
      "plot $loss using 1:2:3 with filledcurves fs solid 0.2 noborder lc rgb '#0072b2' title "
      "'model interval', "
      "$loss using 1:3 with linespoints pt 7 ps 0.4 lc rgb '#0072b2' notitle";
  if (options.target()) {
    script += fmt::format(", {:e} with lines dt 2 lc rgb '#1a7f4b' title 'target{}'",
                          *options.target(), options.regret ? " for one player alone" : "");
  }
  return script + '\n';
}

std::string gain_script(const ProfileSpace& space, const MixedProfile& answer, const Group& group) {
  const Index i = group.first;
  const ActionSet& actions = space.actions(i);
  const bool scalar = is_scalar(actions);
  std::string modelled;
  std::string sampled;
  std::string played;
  for (std::size_t k = 0; k < std::min(group.gains.size(), most_report_gains); ++k) {
    const Gain& gain = group.gains[k];
    const double place =
        scalar ? gain.profile.action(i)[0] : static_cast<double>(chart_number(space, group, k));
    (gain.source == Gain::Source::model ? modelled : sampled) +=
        fmt::format("{} {} {}\n", place, gain.gain, gain.upper() - gain.gain);
    if (gain.probability > 0) played += fmt::format("{} {}\n", place, gain.gain);
  }
  if (!answer.mixes(i)) {
    const Index number = actions.is_finite() ? answer.likeliest().index(i) : 0;
    played = fmt::format("{} 0\n",
                         scalar ? answer.likeliest().action(i)[0] : static_cast<double>(number));
  }
  Plot plot;
  plot.add(modelled, "with yerrorbars pt 5 ps 0.5 lc rgb '#555d6b' title 'model'");
  plot.add(sampled, "with yerrorbars pt 7 ps 0.5 lc rgb '#0072b2' title 'samples'");
  plot.add(played, "with points pt 6 ps 1.3 lw 2 lc rgb '#d55e00' title 'the answer'");
  return fmt::format("{}set xlabel '{}'; set ylabel 'gain, ± 2 standard errors'\n", point_style,
                     scalar ? "action" : "action number (see the table)") +
         (scalar && actions.is_log(0) ? "set logscale x\n" : "") +
         (!scalar && group.gains.size() <= most_ticks ? "set xtics 1\n" : "") +
         "set xzeroaxis lt 1 lc 'black'\n" + plot.script();
}

std::optional<std::string> welfare_script(const Result& result, const Options& options) {
  std::string points;
  int place = 0;
  for (const CheckedEquilibrium& each : result.equilibria) {
    ++place;
    const double reach = each.welfare.width() / 2;
    if (reach < infinity)
      points += fmt::format("{} {} {}\n", place, each.welfare.lower + reach, reach);
  }
  if (std::count(points.begin(), points.end(), '\n') < 2) return std::nullopt;
  Plot plot;
  plot.add(points, "with yerrorbars pt 7 ps 0.7 lc rgb '#0072b2' notitle");
  return fmt::format("{}set xlabel 'equilibrium'; set ylabel '{}'; set xrange [0.5:{}.5]\n{}",
                     point_style, options.minimise ? "total cost" : "welfare", place,
                     result.equilibria.size() <= most_ticks ? "set xtics 1\n" : "") +
         plot.script();
}

}  // namespace command
