#include "report.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include <arise/io/settings.hpp>

#include "charts.hpp"
#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "outcomes.hpp"
#include "page.hpp"
#include "summary.hpp"

namespace command {
namespace {

using namespace arise;
using tools::describe;

/// Players who act differently are beyond a reader at about this many.
constexpr std::size_t most_report_groups = 24;

std::string verdict_section(const io::GameDescription& game, const Result& result,
                            const Options& options) {
  const bool is_good = meets_target(result, options) || !result.equilibria.empty();
  return banner(verdict_sentence(game, result, options), is_good) +
         paragraph(
             "The loss is the sum of what the players could gain by each deviating alone. The "
             "regret is the most that any one of them could gain.") +
         html_table(summary(game, result, options), false);
}

std::string equilibrium_section(const io::GameDescription& game, const Result& result,
                                const Options& options) {
  if (result.thoroughness.empty()) return "";
  std::string html = "<h2>Equilibria</h2>\n" + paragraph("The search " + result.thoroughness + '.');
  if (result.equilibria.empty()) return html;
  html += paragraph(equilibrium_caption(result, options)) +
          html_table(worth_table(result, options)) +
          html_table(equilibrium_table(game, result, options, most_report_groups));
  const std::optional<Figure> figure = welfare_chart(result, options);
  return figure ? html + chart(*figure) : html;
}

std::string group_section(const ProfileSpace& space, const MixedProfile& answer,
                          const Group& group) {
  constexpr std::size_t closest = 5;
  const std::string heading = "<h3>" + escaped(group.title) + "</h3>\n";
  if (group.gains.empty()) return heading + paragraph("There is no feasible deviation.");
  std::string html = heading + chart(gain_chart(space, answer, group)) +
                     html_table(deviation_table(space, group, closest));
  if (group.gains.size() <= closest) return html;
  return html +
         fmt::format("<details><summary>{} {}</summary>\n",
                     group.gains.size() > most_report_gains
                         ? fmt::format("The first {} of", most_report_gains)
                         : "All",
                     tools::counted(std::ssize(group.gains), "deviation")) +
         html_table(deviation_table(space, group, most_report_gains)) + "</details>\n";
}

std::string answer_sections(const io::GameDescription& game, const AnySolver& solver,
                            const Result& result, const std::vector<Group>& groups,
                            std::optional<Interval> span) {
  const std::vector<Group> shown = most_tempted(groups, most_report_groups);
  std::string html;
  if (result.outcomes.samples > 0)
    html = "<h2>Outcomes</h2>\n" + paragraph(outcome_caption(result.outcomes, solver.options())) +
           html_table(outcome_table(result.outcomes, solver.options(), shown));
  if (span) html += paragraph(span_sentence(*span, result.outcomes, solver.options()));
  html += "<h2>Players</h2>\n" + paragraph(player_caption) +
          html_table(player_table(game, result, solver.options(), shown));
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
         paragraph(fmt::format("What was believed about the {} of the answer at the time, with "
                               "each gain at two standard errors.",
                               name(solver.options().criterion()))) +
         chart(progress_chart(solver, result));
}

std::string failure_section(const io::GameDescription& game, const AnySolver& solver) {
  Rows failures{{"query", "profile", "error"}};
  for (const Call& call : solver.calls()) {
    if (call.has_failed())
      failures.push_back({std::to_string(call.query.id),
                          describe(game.space, call.query.profile, game.names), call.error});
  }
  return "<h2>Failures</h2>\n" +
         (failures.size() > 1 ? html_table(failures) : paragraph("No call failed."));
}

std::string repeat_section(const Request& request, const AnySolver& solver,
                           const std::string& rule) {
  Rows rows{{"version", "arise " ARISE_VERSION}, {"rule", rule}};
  const io::Json settings = io::to_json(solver.options());
  for (const auto& item : settings.items()) {
    if (item.value().is_null() || item.value() == false) continue;
    std::string label = item.key();
    std::replace(label.begin(), label.end(), '_', ' ');
    rows.push_back({label, item.value() == true ? "yes" : io::one_line(item.value())});
  }
  std::string html = command_section(request);
  if (!request.journal.empty())
    html += paragraph("The result rests on the calls and settings in the journal; keep it too.");
  if (request.jobs > 1)
    html +=
        paragraph("With several jobs, results arrive in no fixed order, and a repeat may differ.");
  return html + html_table(rows, false);
}

}  // namespace

std::string report_page(const Request& request, const io::GameDescription& game,
                        const AnySolver& solver, const std::string& rule, const Result& result,
                        const std::vector<Group>& groups, std::optional<Interval> span,
                        const Rows& verdicts) {
  std::string html = verdict_section(game, result, solver.options()) +
                     equilibrium_section(game, result, solver.options());
  if (verdicts.size() > 1)
    html += "<h2>Verdicts</h2>\n" +
            paragraph("Every check in the journal, oldest first. Rely only on those that stand.") +
            html_table(verdicts);
  if (!result.profile.empty()) html += answer_sections(game, solver, result, groups, span);
  return page(html + failure_section(game, solver) + repeat_section(request, solver, rule));
}

}  // namespace command
