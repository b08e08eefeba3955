#include "sweep_views.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include <arise/io/study_tables.hpp>

#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "outcomes.hpp"
#include "page.hpp"
#include "summary.hpp"

namespace command {
namespace {

using namespace arise;
using Points = std::vector<SweepPoint>;

/// One outcome, wherever it stands among a point's outcomes or their changes.
struct Track {
  std::string name;
  std::function<Interval(const Outcomes&)> of;
};

/// The welfare, the utility of each role that acts alike throughout, and each measure.
std::vector<Track> tracks_of(const io::GameDescription& game, const Points& points,
                             const Options& options) {
  constexpr std::size_t most_roles = 8;
  std::vector<Track> tracks{
      {welfare_word(options), [](const Outcomes& each) { return each.welfare; }}};
  const ProfileSpace& space = game.space;
  for (Index i = 0; i < space.players() && tracks.size() <= most_roles; ++i) {
    const std::vector<Index> members = detail::members_of_role(space, i);
    const auto acts_alike = [&](const SweepPoint& point) {
      const Profile& x = point.result.profile;
      return x.empty() || std::all_of(members.begin(), members.end(),
                                      [&](Index j) { return x.compare(i, x, j) == 0; });
    };
    if (members[0] != i || !std::all_of(points.begin(), points.end(), acts_alike)) continue;
    tracks.push_back({fmt::format("{} {}", members.size() > 1 ? space.role(i) : game.names[i],
                                  utility_word(options)),
                      [i](const Outcomes& each) {
                        return each.utilities.empty() ? Interval{} : each.utilities[i];
                      }});
  }
  std::set<std::string> measures;
  for (const SweepPoint& point : points) {
    for (const auto& measure : point.result.outcomes.measures) measures.insert(measure.first);
  }
  for (const std::string& name : measures)
    tracks.push_back({name, [name](const Outcomes& each) {
                        return each.measures.contains(name) ? each.measures.at(name) : Interval{};
                      }});
  return tracks;
}

const std::string& parameter_of(const Points& points) {
  return points[0].parameters.begin()->first;
}
double value_of(const SweepPoint& point) { return point.parameters.begin()->second; }

std::string answer_at(const io::GameDescription& game, const SweepPoint& point) {
  if (point.result.profile.empty()) return "none";
  return tools::describe(game.space, point.result.answer(game.space), game.names);
}

/// Such as "cap 60, 80".
std::string values_where(const Points& points,
                         const std::function<bool(const SweepPoint&)>& holds) {
  std::vector<std::string> values;
  for (const SweepPoint& point : points) {
    if (holds(point)) values.push_back(io::csv_number(value_of(point)));
  }
  return values.empty() ? "" : parameter_of(points) + " = " + tools::first_few(values, ", ", 8);
}

std::string sweep_sentence(const Points& points, const Options& options) {
  const std::string target = fmt::format("a {} of at most {}", name(options.criterion()),
                                         tools::in_full(*options.target()));
  const auto missing = [&](bool for_calls) {
    const std::string values = values_where(points, [&](const SweepPoint& each) {
      const Stop stop = each.result.stop;
      return !meets_target(each.result, options) &&
             (stop == Stop::budget_spent || stop == Stop::running) == for_calls;
    });
    if (values.empty()) return std::string{};
    return fmt::format("No answer is shown to have {} at {}; {}. ", target, values,
                       for_calls ? "a greater --budget goes on from here"
                                 : "arise status on that value's journal says why");
  };
  if (const std::string misses = missing(true) + missing(false); !misses.empty())
    return misses + "The outcomes there may be far from those of an equilibrium.";
  const bool has_proviso = std::any_of(points.begin(), points.end(), [](const SweepPoint& each) {
    return each.result.check && each.result.check->rarest > 0.0;
  });
  const std::string changes =
      values_where(points, [](const SweepPoint& each) { return each.has_new_answer; });
  return fmt::format(
      "Every answer has been checked to have {}, each with an error rate of {}%{}. {}", target,
      tools::in_full(100 * options.delta),
      has_proviso ? ", if no gain comes from rare or skewed outcomes" : "",
      changes.empty() ? "One answer serves for all the values."
                      : "The answer changes at " + changes + '.');
}

Rows answer_table(const io::GameDescription& game, const Points& points, const Options& options) {
  Rows rows{{parameter_of(points), "answer", fmt::format("{} bound", name(options.criterion())),
             "calls", "stop"}};
  for (const SweepPoint& point : points) {
    const Result& result = point.result;
    const std::optional<double> bound = options.regret ? result.regret_bound : result.loss_bound;
    const bool is_same = point.change && !point.has_new_answer;
    rows.push_back({io::csv_number(value_of(point)), is_same ? "the same" : answer_at(game, point),
                    bound ? tools::at_most(*bound, *options.target()) : "none",
                    tools::whole(result.evaluations), std::string{name(result.stop)}});
  }
  return rows;
}

Rows track_table(const Points& points, const std::vector<Track>& tracks) {
  Rows rows{{"outcome", parameter_of(points), "value", "change", "near-equilibria"}};
  for (const Track& track : tracks) {
    std::string label = track.name;
    for (const SweepPoint& point : points) {
      const bool has_span = &track == tracks.data() && point.span;
      rows.push_back({std::exchange(label, ""), io::csv_number(value_of(point)),
                      tools::describe(track.of(point.result.outcomes)),
                      point.change ? tools::describe(track.of(*point.change)) : "",
                      has_span ? tools::describe(*point.span) : ""});
    }
  }
  return rows;
}

std::string track_caption(const Points& points, const Options& options) {
  const Outcomes* fewest = &points[0].result.outcomes;
  for (const SweepPoint& point : points) {
    const Outcomes& own = point.change ? *point.change : point.result.outcomes;
    if (fewest->samples == 0 || (own.samples > 0 && own.samples < fewest->samples)) fewest = &own;
  }
  return fmt::format(
      "The outcomes ({}{}). A change is from the value above, on the same seeds. The "
      "near-equilibria are the model's:",
      grounds_of(*fewest, options), fewest->samples > 1 ? "; some have more" : "");
}

std::string warning_of(const Points& points, const Options& options) {
  const auto is_unmoved = [](const SweepPoint& each) {
    return each.change && each.change->welfare.lower == 0 && each.change->welfare.upper == 0;
  };
  if (points.size() > 1 && std::all_of(points.begin() + 1, points.end(), is_unmoved))
    return fmt::format(
        "No value changed the {} on any seed. Does the simulator read \"{}\" in the query's "
        "\"parameters\"?",
        welfare_word(options), parameter_of(points));
  const std::string wide = values_where(points, [&](const SweepPoint& each) {
    return is_wide(each.span, each.result.outcomes, options);
  });
  if (wide.empty()) return "";
  return fmt::format(
      "At {}, answers within the target differ widely in {}: a tighter target is needed to settle "
      "it, unless the game has several equilibria.",
      wide, welfare_word(options));
}

void add_series(Figure& figure, const Points& points, const Track& track, bool has_span,
                const Options& options) {
  std::string bars;
  std::string spans;
  std::string unchecked;
  std::string changes;
  double before = 0;
  for (const SweepPoint& point : points) {
    (meets_target(point.result, options) ? bars : unchecked) +=
        error_bar(value_of(point), track.of(point.result.outcomes));
    if (has_span && point.span)
      spans += fmt::format("{} {} {}\n", value_of(point), point.span->lower, point.span->upper);
    if (point.has_new_answer) changes += fmt::format("{} 1\n", (value_of(point) + before) / 2);
    before = value_of(point);
  }
  figure.add(spans, fmt::format("using 1:2:3 with filledcurves fs solid 0.2 noborder {} title "
                                "'near-equilibria, by the model'",
                                grey));
  figure.add(bars,
             fmt::format("with yerrorlines pt 7 ps 0.7 {} title 'the answer, by samples'", blue));
  figure.add(
      unchecked,
      fmt::format("with yerrorbars pt 6 ps 0.7 {} title 'not shown to meet the target'", grey));
  figure.add(changes,
             fmt::format("axes x1y2 with impulses dt 2 {} title 'the answer changes'", orange));
}

/// A panel for each outcome, two abreast after the welfare's. Nothing if no point has an interval.
std::vector<Figure> sweep_figures(const Points& points, std::vector<Track> tracks,
                                  const Options& options) {
  constexpr std::size_t most_panels = 13;
  constexpr int welfare_height = 340;
  constexpr int panel_height = 220;
  std::erase_if(tracks, [&](const Track& track) {
    return std::none_of(points.begin(), points.end(), [&](const SweepPoint& each) {
      return track.of(each.result.outcomes).width() < infinity;
    });
  });
  if (tracks.empty()) return {};
  tracks.resize(std::min(tracks.size(), most_panels));
  const double height = welfare_height + panel_height * static_cast<int>(tracks.size() / 2);
  Figure figure{"sweep", static_cast<int>(height)};
  const double margin = std::max(0.05 * (value_of(points.back()) - value_of(points[0])),
                                 points.size() == 1 ? 1.0 : 0.0);
  figure.script =
      fmt::format("{}set xlabel {}; set xrange [{}:{}]; set lmargin 10; set multiplot\n",
                  point_style, figure.label(parameter_of(points)), value_of(points[0]) - margin,
                  value_of(points.back()) + margin);
  for (std::size_t k = 0; k < tracks.size(); ++k) {
    const double top = k == 0 ? 0 : welfare_height + panel_height * static_cast<int>((k - 1) / 2);
    const double own = k == 0 ? welfare_height : panel_height;
    figure.script +=
        fmt::format("set origin {},{}; set size {},{}; set ylabel {}; set y2range [0:1]; {}\n",
                    k > 0 && k % 2 == 0 ? 0.5 : 0.0, 1 - (top + own) / height, k == 0 ? 1.0 : 0.5,
                    own / height, figure.label(tracks[k].name), k == 0 ? "" : "unset key");
    add_series(figure, points, tracks[k], k == 0, options);
    figure.plot();
  }
  figure.script += "unset multiplot\n";
  return {figure};
}

}  // namespace

void present_sweep(const Request& request, const io::GameDescription& game, const Points& points,
                   const Options& options) {
  const std::vector<Track> tracks = tracks_of(game, points, options);
  const std::string warning = warning_of(points, options);
  if (request.json) {
    int calls = 0;
    for (const SweepPoint& point : points) calls += point.result.evaluations;
    fmt::print("{}\n", printable(io::one_line(
                           {{"evaluations", calls}, {"points", io::to_json(game.space, points)}})));
  } else {
    fmt::print("{}\n\n{}\n{}\n{}{}", sweep_sentence(points, options),
               printable_table(answer_table(game, points, options)), track_caption(points, options),
               printable_table(track_table(points, tracks)),
               warning.empty() ? "" : '\n' + warning + '\n');
  }
  const std::vector<Figure> figures = sweep_figures(points, tracks, options);
  if (!request.report.empty()) {
    const bool are_checked = std::all_of(points.begin(), points.end(), [&](const SweepPoint& each) {
      return meets_target(each.result, options);
    });
    std::string html = banner(sweep_sentence(points, options), are_checked) +
                       (warning.empty() ? "" : paragraph(warning));
    for (const Figure& figure : figures) html += chart(figure);
    html +=
        "<h2>Answers</h2>\n" + html_table(answer_table(game, points, options)) +
        paragraph(
            "Each value has a journal of its own, and arise status gives the terms of its check.") +
        "<h2>Outcomes</h2>\n" + paragraph(track_caption(points, options)) +
        html_table(track_table(points, tracks));
    tools::write_file(request.report, page(html + command_section(request)));
  }
  save_figures(request.figures, figures);
}

std::string sweep_csv(const io::GameDescription& game, const Points& points,
                      const Options& options) {
  std::vector<std::string> answers(points.size());
  std::transform(points.begin(), points.end(), answers.begin(),
                 [&](const SweepPoint& each) { return answer_at(game, each); });
  return io::write_sweep(game, points, answers, options.minimise);
}

}  // namespace command
