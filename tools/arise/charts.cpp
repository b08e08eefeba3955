#include "charts.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <arise/solver/past.hpp>

#include "common/wording.hpp"
#include "outcomes.hpp"

namespace command {
namespace {

using namespace arise;

/// Up to this many points each have a tick.
constexpr std::size_t most_ticks = 24;

/// The loss or the regret of a solver's answer, with each gain two errors down and two up.
Interval believed(const AnySolver& solver, const Result& result, Criterion criterion) {
  if (result.model_loss.upper == infinity) return result.model_loss;
  std::map<Index, Interval> tops;
  for (const Gain& gain : solver.gains(result.answer(solver.space()))) {
    Interval& top = tops.try_emplace(gain.player, Interval{0, 0}).first->second;
    top = {std::max(top.lower, 2 * gain.gain - gain.upper()), std::max(top.upper, gain.upper())};
  }
  Interval total{0, 0};
  for (Index i = 0; i < solver.space().players(); ++i) {
    const Interval top = tops[solver.space().first_twin(result.profile, i)];
    total = {detail::with_gain(criterion, total.lower, top.lower),
             detail::with_gain(criterion, total.upper, top.upper)};
  }
  return total;
}

}  // namespace

// A new model for each of a few stages, since a journal keeps only the last. A whole table that was
// read at once has no stages.
Figure progress_chart(const AnySolver& solver, const Result& result) {
  constexpr int first_stage = 6;
  constexpr int last_exact_stage = 2000;
  const Options& options = solver.options();
  std::string band;
  const auto add = [&](const AnySolver& stage, const Result& found) {
    const Interval loss = believed(stage, found, options.criterion());
    if (loss.upper < infinity)
      band += fmt::format("{} {} {}\n", found.evaluations, loss.lower, loss.upper);
  };
  std::vector<int> stages;
  for (int calls = result.evaluations / 2; calls >= first_stage; calls /= 2) {
    if (options.noise != 0.0 || calls <= last_exact_stage) stages.insert(stages.begin(), calls);
  }
  for (const int calls : stages) {
    AnySolver earlier{solver.space(),
                      {.noise = options.noise},
                      NamedRule{result.strategies.empty() ? "deviation" : "mixed"}};
    earlier.restore({{solver.calls().begin(), solver.calls().begin() + calls}, {}, calls});
    add(earlier, earlier.result());
  }
  add(solver, result);
  Figure figure{"progress"};
  figure.script = fmt::format(
      "set xlabel 'simulator calls'; set ylabel '{}'; set xrange [0:{}]; set yrange [0:*]; set "
      "format '%.10g'\n",
      name(options.criterion()), result.evaluations + 1);
  figure.add(
      band.empty() ? "0 0 0\n" : band,
      fmt::format("using 1:2:3 with filledcurves fs solid 0.2 noborder {} title 'interval'", blue));
  figure.add(band, fmt::format("using 1:3 with linespoints pt 7 ps 0.4 {} notitle", blue));
  if (options.target())
    figure.add(fmt::format("0 {0}\n{1} {0}\n", *options.target(), result.evaluations + 1),
               "with lines dt 2 lc rgb '#1a7f4b' title 'target'");
  figure.plot();
  return figure;
}

Figure gain_chart(const ProfileSpace& space, const MixedProfile& answer, const Group& group) {
  const Index i = group.first;
  const ActionSet& actions = space.actions(i);
  const bool is_scalar = actions.dimension() == 1 && !actions.is_named();
  Figure figure{"gains", is_scalar ? 300 : 380};
  std::string ticks;
  // Other actions stand in the order of the table, under their names.
  auto place = [&, next = 0.0](const Profile& x) mutable {
    if (is_scalar) return x.action(i)[0];
    ticks += fmt::format("{}{} {}", ticks.empty() ? "" : ", ",
                         figure.label(tools::describe(space, x, i)), ++next);
    return next;
  };
  std::string modelled;
  std::string sampled;
  std::string played = answer.mixes(i) ? "" : fmt::format("{} 0\n", place(answer.likeliest()));
  for (const Gain& gain : group.likeliest_gains(is_scalar ? most_report_gains : most_ticks)) {
    const double at = place(gain.profile);
    (gain.source == Gain::Source::model ? modelled : sampled) +=
        fmt::format("{} {} {}\n", at, gain.gain, gain.upper() - gain.gain);
    if (gain.probability > 0) played += fmt::format("{} {}\n", at, gain.gain);
  }
  figure.script = fmt::format(
      "{}set ylabel 'gain, ± 2 standard errors'; set xzeroaxis lt 1 lc 'black'\n{}{}\n",
      point_style, is_scalar && actions.is_log(0) ? "set logscale x\n" : "",
      is_scalar ? "set xlabel 'action'" : "set xtics rotate by 45 right (" + ticks + ")");
  figure.add(modelled, fmt::format("with yerrorbars pt 5 ps 0.5 {} title 'model'", grey));
  figure.add(sampled, fmt::format("with yerrorbars pt 7 ps 0.5 {} title 'samples'", blue));
  figure.add(played, fmt::format("with points pt 6 ps 1.3 lw 2 {} title 'the answer'", orange));
  figure.plot();
  return figure;
}

std::optional<Figure> welfare_chart(const Result& result, const Options& options) {
  std::string points;
  int place = 0;
  for (const CheckedEquilibrium& each : result.equilibria)
    points += error_bar(++place, each.welfare);
  if (std::count(points.begin(), points.end(), '\n') < 2) return std::nullopt;
  Figure figure{"welfare"};
  figure.script = fmt::format(
      "{}set xlabel 'equilibrium'; set ylabel '{}'; set xrange [0.5:{}.5]\n{}", point_style,
      welfare_word(options), place, result.equilibria.size() <= most_ticks ? "set xtics 1\n" : "");
  figure.add(points, fmt::format("with yerrorbars pt 7 ps 0.7 {} notitle", blue));
  figure.plot();
  return figure;
}

}  // namespace command
