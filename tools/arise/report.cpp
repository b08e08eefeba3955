#include "report.hpp"

#include <string_view>

#include <fmt/core.h>

#include <arise/core/ranking.hpp>

#include "display.hpp"
#include "support/child.hpp"
#include "support/wording.hpp"

namespace command {
namespace {

using namespace arise;
using examples::describe;

constexpr const char* page_head = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>arise report</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2rem; border-bottom: 1px solid #d5d9e0 }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0; white-space: pre-wrap; overflow-wrap: break-word }
tr + tr { border-top: 1px solid #e8eaee }
svg { max-width: 100%; height: auto }
.verdict { padding: .7rem 1rem; border-left: 5px solid #c77700; background: #fff6e5 }
.checked { border-color: #1a7f4b; background: #e9f7ef }
</style></head><body><h1>arise report</h1>
)";

std::string escaped(const std::string& text) {
  std::string out;
  for (const char c : printable(text)) {
    out += std::string_view{"<>&\"'"}.find(c) != std::string_view::npos
               ? fmt::format("&#{};", int{c})
               : std::string(1, c);
  }
  return out;
}

/// The headings are the first row, or else the first column.
std::string table(const std::vector<std::vector<std::string>>& rows, bool heading_row = true) {
  std::string html = "<table>\n";
  for (const std::vector<std::string>& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) {
      const bool heading = heading_row ? &row == rows.data() : &cell == row.data();
      html += fmt::format("<{0}>{1}</{0}>", heading ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

/// `script` holds numbers and our own words only, never the user's.
std::string chart(const std::string& script) {
  try {
    const std::string svg = examples::gnuplot(
        "set terminal svg size 780,300 font 'sans-serif,13' noenhanced\n"
        "set grid; set border 3; set tics nomirror; set key above\n" +
        script);
    return svg.substr(svg.find("<svg"));
  } catch (const std::exception& error) {
    return "<p>This chart needs gnuplot: " + escaped(error.what()) + "</p>\n";
  }
}

std::string verdict(const Result& result, const Options& options) {
  constexpr const char* loss =
      "The loss is the sum of what the players could gain by each deviating alone.";
  if (!result.loss_bound)
    return fmt::format("<p class='verdict'>{} This answer has no checked bound on it.</p>\n", loss);
  const bool met = result.stop == Stop::target_reached;
  return fmt::format(
      "<p class='verdict{}'>{} Here it is at most {:.3g}{}. That is {}, with an error rate of "
      "{:g}. It assumes that {}. "
      "It covers {}.</p>\n",
      met ? " checked" : "", loss, *result.loss_bound,
      options.epsilon && !met ? ", which misses the target" : "",
      result.check->is_proof() ? "a statistical proof" : "the verdict of a check on fresh samples",
      result.check->delta, escaped(std::string{in_words(result.check->assumption)}),
      escaped(result.check->covers));
}

/// A new model for each of a few stages, since a journal keeps only the last.
std::string progress_chart(const examples::Engine& engine, const Result& result) {
  constexpr int first_stage = 5;
  constexpr double growth = 1.5;
  const Options& options = engine.options();
  std::string script = "$loss << END\n";
  for (int calls = first_stage; calls < result.evaluations;
       calls = static_cast<int>(growth * calls)) {
    Past stage{{engine.calls().begin(), engine.calls().begin() + calls}, {}, calls};
    examples::Engine earlier{engine.space(),
                             {.noise = options.noise},
                             NamedRule{result.strategies.empty() ? "deviation" : "mixed"}};
    earlier.restore(std::move(stage));
    const Interval loss = earlier.result().model_loss;
    if (loss.upper < infinity) script += fmt::format("{} {} {}\n", calls, loss.lower, loss.upper);
  }
  script += fmt::format("{} {} {}\nEND\n", result.evaluations, result.model_loss.lower,
                        result.model_loss.upper);
  script += fmt::format(
      "set xlabel 'simulator calls'; set ylabel 'loss'; set xrange [0:{}]; set yrange [0:*]\n",
      result.evaluations + 1);
  script +=
      "plot $loss using 1:2:3 with filledcurves fs solid 0.2 noborder lc rgb '#0072b2' title "
      "'model interval', "
      "$loss using 1:3 with linespoints pt 7 ps 0.4 lc rgb '#0072b2' notitle";
  if (options.epsilon)
    script += fmt::format(", {} with lines dt 2 lc rgb '#1a7f4b' title 'target'", *options.epsilon);
  return chart(script + '\n');
}

std::string gain_section(const io::GameDescription& game, const Gains& curve,
                         const MixedProfile& answer, Index player) {
  const ActionSet& actions = game.space.actions(player);
  const bool scalar = actions.dimension() == 1 && !actions.is_named();
  std::vector<std::vector<std::string>> rows{{"number", "action", "gain", "standard error"}};
  std::string points = "$gains << END\n";
  std::string own = "$own << END\n";
  const auto is_played = [&](Index a) {
    return answer.mixes(player) ? answer.strategies()[player][a] > 0
                                : curve.line.profile(a) == answer.likeliest();
  };
  for (Index a = 0; a < curve.mean.size(); ++a) {
    const Profile moved = curve.line.profile(a);
    const double place = scalar ? moved.action(player)[0] : static_cast<double>(a);
    if (is_played(a)) own += fmt::format("{} {}\n", place, curve.mean[a]);
    points += fmt::format("{} {} {}\n", place, curve.mean[a], 2 * curve.deviation[a]);
    rows.push_back({std::to_string(a), describe(game.space, moved, player),
                    fmt::format("{:.4g}", curve.mean[a]),
                    fmt::format("{:.2g}", curve.deviation[a])});
  }
  std::vector<std::vector<std::string>> closest{rows.front()};
  for (const Index a : least(-curve.bound(2), 4)) {
    if (answer.mixes(player) || !is_played(a)) closest.push_back(rows[a + 1]);
  }
  const std::string script =
      points + "END\n" + own + "END\n" + (scalar && actions.is_log(0) ? "set logscale x\n" : "") +
      fmt::format("set xlabel '{}'; {}\n", scalar ? "action" : "action number (see the table)",
                  !scalar && curve.mean.size() <= 20 ? "set xtics 1" : "") +
      "set ylabel 'gain'; set xzeroaxis lt 1 lc 'black'; set offsets graph 0.02, graph 0.02, graph "
      "0.05, graph 0.05\n"
      "set autoscale xfix; set errorbars small; set pointintervalbox 0\n"
      "plot $gains with yerrorbars pt 7 ps 0.4 lc rgb '#0072b2' title 'gain, with two standard "
      "errors', "
      "$own with points pt 7 ps 0.9 lc rgb '#d55e00' title 'the answer'\n";
  return "<h3>" + escaped(game.names[player]) + "</h3>\n" + chart(script) +
         "<p>The deviations that come closest:</p>\n" + table(closest) +
         "<details><summary>Every deviation</summary>\n" + table(rows) + "</details>\n";
}

}  // namespace

std::string report_page(const io::GameDescription& game, const examples::Engine& engine,
                        const Result& result) {
  std::string html = page_head + verdict(result, engine.options()) +
                     table(summary(game, result, engine.options()), false);
  if (!result.profile.empty()) {
    html += "<h2>Players</h2>\n" + table(player_table(game, result, engine.options()));
    html +=
        "<h2>Progress</h2>\n<p>What the model believed about the loss of the answer at the "
        "time.</p>\n" +
        progress_chart(engine, result);
    html +=
        "<h2>Gains from deviating</h2>\n<p>According to the model. At an equilibrium none is above "
        "zero.</p>\n";
    const MixedProfile answer = result.answer(game.space);
    const std::vector<Gains> curves = gains(engine.posterior(), answer);
    for (Index i = 0; i < std::ssize(curves); ++i) html += gain_section(game, curves[i], answer, i);
  }
  Rows failures{{"query", "profile", "error"}};
  for (const Call& call : engine.calls()) {
    if (call.has_failed())
      failures.push_back(
          {std::to_string(call.query.id), describe(game.space, call.query.profile), call.error});
  }
  html +=
      "<h2>Failures</h2>\n" + (failures.size() > 1 ? table(failures) : "<p>No call failed.</p>\n");
  return html + "</body></html>\n";
}

}  // namespace command
