#include "report.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include <arise/io/settings.hpp>

#include "charts.hpp"
#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "summary.hpp"

namespace command {
namespace {

using namespace arise;
using tools::describe;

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
std::string table(const Rows& rows, bool heading_row = true) {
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

/// `script` holds numbers and our own words only, never the user's.
std::string chart(const std::string& script) {
  try {
    const std::string svg = tools::gnuplot(
        "set terminal svg size 780,300 font 'sans-serif,13' noenhanced\n"
        "set grid; set border 3; set tics nomirror; set key above\n" +
        script);
    return svg.substr(svg.find("<svg"));
  } catch (const std::exception& error) {
    return "<p>This chart needs gnuplot: " + escaped(error.what()) + "</p>\n";
  }
}

std::string paragraph(const std::string& text) { return "<p>" + escaped(text) + "</p>\n"; }

/// Players who act differently are beyond a reader at about this many.
constexpr std::size_t most_report_groups = 24;

std::string verdict_section(const io::GameDescription& game, const Result& result,
                            const Options& options) {
  const bool is_good = meets_target(result, options) || !result.equilibria.empty();
  return fmt::format("<p class='verdict{}'>{}</p>\n", is_good ? " checked" : "",
                     escaped(verdict_sentence(game, result, options))) +
         paragraph(
             "The loss is the sum of what the players could gain by each deviating alone. The "
             "regret is the most that any one of them could gain.") +
         table(summary(game, result, options), false);
}

std::string equilibrium_section(const io::GameDescription& game, const Result& result,
                                const Options& options) {
  if (result.thoroughness.empty()) return "";
  std::string html = "<h2>Equilibria</h2>\n" + paragraph("The search " + result.thoroughness + '.');
  if (result.equilibria.empty()) return html;
  html += paragraph(equilibrium_caption(options)) +
          table(equilibrium_table(game, result, options, most_report_groups));
  const std::optional<std::string> script = welfare_script(result, options);
  return script ? html + chart(*script) : html;
}

std::string group_section(const ProfileSpace& space, const MixedProfile& answer,
                          const Group& group) {
  constexpr std::size_t closest = 5;
  const std::string heading = "<h3>" + escaped(group.title) + "</h3>\n";
  if (group.gains.empty()) return heading + paragraph("There is no feasible deviation.");
  std::string html = heading + chart(gain_script(space, answer, group)) +
                     table(deviation_table(space, group, closest));
  if (group.gains.size() <= closest) return html;
  return html +
         fmt::format("<details><summary>{} {}</summary>\n",
                     group.gains.size() > most_report_gains
                         ? fmt::format("The first {} of", most_report_gains)
                         : "All",
                     tools::counted(std::ssize(group.gains), "deviation")) +
         table(deviation_table(space, group, most_report_gains)) + "</details>\n";
}

std::string answer_sections(const io::GameDescription& game, const AnySolver& solver,
                            const Result& result, const std::vector<Group>& groups) {
  const std::vector<Group> shown = most_tempted(groups, most_report_groups);
  std::string html = "<h2>Players</h2>\n" + paragraph(player_caption) +
                     table(player_table(game, result, solver.options(), shown));
  if (shown.size() < groups.size())
    html += paragraph(groups_left_out(groups.size() - shown.size()));
  html += "<h2>Gains from deviating</h2>\n" +
          paragraph(
              "What one player would gain by always taking one action, while the others keep to "
              "the answer. At an equilibrium none is above zero. The tables rank deviations by "
              "what they may gain: the estimate plus two standard errors. The source is a check's "
              "fresh samples, those samples pooled over a role, or the model, which can be wrong.");
  const MixedProfile answer = result.answer(game.space);
  for (const Group& group : shown) html += group_section(game.space, answer, group);
  return html + "<h2>Progress</h2>\n" +
         paragraph("What the model believed about the loss of the answer at the time.") +
         chart(progress_script(solver, result));
}

std::string failure_section(const io::GameDescription& game, const AnySolver& solver) {
  Rows failures{{"query", "profile", "error"}};
  for (const Call& call : solver.calls()) {
    if (call.has_failed())
      failures.push_back({std::to_string(call.query.id),
                          describe(game.space, call.query.profile, game.names), call.error});
  }
  return "<h2>Failures</h2>\n" +
         (failures.size() > 1 ? table(failures) : paragraph("No call failed."));
}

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

std::string repeat_section(const Request& request, const AnySolver& solver,
                           const std::string& rule) {
  std::string line = "arise";
  for (const std::string& word : request.words) line += ' ' + shell_word(word);
  Rows rows{{"version", "arise " ARISE_VERSION}, {"rule", rule}};
  const io::Json settings = io::to_json(solver.options());
  for (const auto& item : settings.items()) {
    if (item.value().is_null() || item.value() == false) continue;
    std::string label = item.key();
    std::replace(label.begin(), label.end(), '_', ' ');
    rows.push_back({label, item.value() == true ? "yes" : io::one_line(item.value())});
  }
  std::string html = "<h2>To repeat this run</h2>\n<pre>" + escaped(line) + "</pre>\n";
  if (!request.journal.empty())
    html += paragraph("The result rests on the calls and settings in the journal; keep it too.");
  if (request.jobs > 1)
    html +=
        paragraph("With several jobs, results arrive in no fixed order, and a repeat may differ.");
  return html + table(rows, false);
}

}  // namespace

std::string report_page(const Request& request, const io::GameDescription& game,
                        const AnySolver& solver, const std::string& rule, const Result& result,
                        const std::vector<Group>& groups, const Rows& verdicts) {
  std::string html = page_head + verdict_section(game, result, solver.options()) +
                     equilibrium_section(game, result, solver.options());
  if (verdicts.size() > 1)
    html += "<h2>Verdicts</h2>\n" +
            paragraph("Every check in the journal, oldest first. Rely only on those that stand.") +
            table(verdicts);
  if (!result.profile.empty()) html += answer_sections(game, solver, result, groups);
  return html + failure_section(game, solver) + repeat_section(request, solver, rule) +
         "</body></html>\n";
}

}  // namespace command
