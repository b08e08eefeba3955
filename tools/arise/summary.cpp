#include "summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <arise/space/roles.hpp>

#include "common/wording.hpp"

namespace command {
namespace {

using namespace arise;
using tools::at_least;
using tools::at_most;
using tools::counted;
using tools::describe;

/// A line's worth. The players' table has a longer answer in full.
constexpr std::size_t longest_answer = 100;
/// Longer than this, nobody would type it.
constexpr std::size_t longest_option = 76;

std::string list_of(const io::GameDescription& game, const std::vector<Profile>& profiles) {
  const std::size_t most = game.space.has_shared_roles() ? 3 : 8;
  std::string text;
  for (std::size_t k = 0; k < std::min(profiles.size(), most); ++k)
    text += (k > 0 ? " " : "") + describe(game.space, profiles[k], game.names);
  return profiles.size() > most ? fmt::format("{} and {} more", text, profiles.size() - most)
                                : text;
}

std::string choices(const ProfileSpace& space, const Profile& x) {
  std::string text;
  for (Index i = 0; i < x.players(); ++i) {
    text +=
        (i > 0 ? "," : "") + io::one_line(space.actions(i).is_finite() ? io::Json(x.index(i))
                                                                       : io::to_json(x.action(i)));
  }
  return text;
}

/// Nothing if it is too long.
std::optional<std::string> short_answer(const io::GameDescription& game, const Result& result) {
  const MixedProfile x = result.answer(game.space);
  std::string text = game.space.has_shared_roles()
                         ? tools::describe_counts(game.space, x, game.names)
                         : describe(game.space, x, game.names);
  if (tools::characters(text) > longest_answer) return std::nullopt;
  return text;
}

std::string answer_in_words(const io::GameDescription& game, const Result& result) {
  std::string text =
      short_answer(game, result)
          .value_or(result.strategies.empty() ? "the actions below" : "the mixed strategies below");
  for (std::size_t k = 0; k < result.equilibria.size(); ++k) {
    const CheckedEquilibrium& each = result.equilibria[k];
    if (each.profile == result.profile && each.strategies == result.strategies)
      return fmt::format("{}, which is equilibrium {} below", text, k + 1);
  }
  return text;
}

/// The alternatives that are not among the checked equilibria.
std::vector<Profile> open_alternatives(const ProfileSpace& space, const Result& result) {
  std::vector<Profile> open = result.alternatives;
  for (const CheckedEquilibrium& each : result.equilibria) {
    const Profile checked = detail::others_in_order(space, each.profile, std::nullopt);
    std::erase_if(open, [&](const Profile& x) {
      return detail::others_in_order(space, x, std::nullopt) == checked;
    });
  }
  return open;
}

std::string kind_in_words(const Check& check) {
  const std::array<const char*, 3> kinds{"quick audit", "full audit", "verification"};
  return kinds.at(static_cast<std::size_t>(check.kind));
}

std::optional<double> bound_of(const Result& result, const Options& options) {
  return options.regret ? result.regret_bound : result.loss_bound;
}

/// Whether samples have shown that the answer misses the target.
bool is_refuted(const Result& result, const Options& options) {
  return result.check && result.check->kind != Check::Kind::quick_audit &&
         result.check->requested &&
         result.check->raw_loss.lower > options.target().value_or(infinity);
}

std::string target_in_words(const Options& options) {
  return fmt::format("a {} of at most {}", name(options.criterion()),
                     tools::in_full(*options.target()));
}

/// A forecast deserves no more digits than an error.
std::string further_calls(Interval calls) {
  const std::string lower = tools::number(calls.lower, tools::error_digits, tools::Rounding::down);
  if (calls.upper == infinity)
    return fmt::format("at least {} more {}, and perhaps far more (it is too early to say)", lower,
                       calls.lower == 1 ? "call" : "calls");
  const std::string upper = tools::number(calls.upper, tools::error_digits, tools::Rounding::up);
  return fmt::format("roughly {} more {}", lower == upper ? lower : lower + " to " + upper,
                     calls.upper == 1 ? "call" : "calls");
}

/// What a bound leaves out, if anything.
const char* scope(const ProfileSpace& space, const Result& result) {
  if (space.deviation_count() == infinity) return " among the actions tried";
  return result.failed_deviations.empty() ? "" : " among the deviations that could be simulated";
}

std::string proviso(const Check& check) {
  if (check.rarest.value_or(0) == 0) return "";
  if (check.fewest_calls == 0) return ", if no gain comes from rare or skewed outcomes";
  return fmt::format(", if no gain comes from outcomes that are rarer than {}% or skewed",
                     tools::number(100 * *check.rarest, tools::error_digits, tools::Rounding::up));
}

/// Why a check makes no use of what the user stated about the noise, if it does not.
std::optional<std::string> unused_statement(const ProfileSpace& space, const Result& result,
                                            const Options& options) {
  if (!(options.noise || options.known_variances) || result.check->rarest.value_or(0) == 0)
    return std::nullopt;
  if (detail::is_drawn(space, result.answer(space),
                       options.noise == 0.0 ? detail::exact_regime : detail::noisy_regime))
    return "not used: a crowd's profiles are drawn, which adds to the noise";
  return options.noise ? "not used: repeated calls differ by more than it allows"
                       : "not used: some answers have no variances, or repeated calls differ by "
                         "more than they allow";
}

/// The second of a verdict's two chances, if it has one.
std::optional<std::string> rare_outcomes(const Check& check) {
  if (check.rarest.value_or(0) == 0 || check.fewest_calls == 0) return std::nullopt;
  return fmt::format(
      "an outcome that comes {}% of the time or more at a deviation goes unseen with a chance of "
      "at most {}, and a rarer one may be missed",
      tools::number(100 * *check.rarest, tools::error_digits, tools::Rounding::up),
      tools::in_full(check.delta));
}

std::string simulated_in_words(const ProfileSpace& space, const Result& result) {
  const double unsimulated = result.unsimulated_deviations;
  if (unsimulated == infinity && !result.strategies.empty() && space.has_shared_roles())
    return "simulated against random draws of what the others do, and not against every case";
  if (unsimulated == infinity) return "continuous, so only a sample was simulated";
  std::string text =
      unsimulated > 0 ? tools::to_place(unsimulated, 0) + " never simulated" : "all simulated";
  if (result.check && result.check->kind != Check::Kind::quick_audit &&
      result.check->fewest_calls == 0)
    text += " in the whole run; \"covers\" counts only the check's fresh samples";
  return text;
}

std::string bound_in_words(const ProfileSpace& space, const Result& result,
                           const Options& options) {
  if (!result.check && options.checks()) return "none: no profile has been checked yet";
  if (!result.check)
    return "none: the search has audited no profile (see --epsilon, --best-bound and arise audit)";
  const Check& check = *result.check;
  const std::string kind = kind_in_words(check);
  const bool is_short =
      check.calls_lacking > 0 && options.target() && !meets_target(result, options);
  if (const std::optional<double> bound = bound_of(result, options))
    return fmt::format("{}{}, by {}{}", at_most(*bound, options.target().value_or(infinity)),
                       scope(space, result), kind, is_short ? ", which has not finished" : "");
  if (check.bound_so_far)
    return fmt::format("none yet: it would be {}, but the {} has too few samples for --rarest",
                       at_most(*check.bound_so_far), kind);
  if (is_refuted(result, options))
    return fmt::format("none: the {} shows a {} of at least {}", kind, name(options.criterion()),
                       at_least(check.raw_loss.lower));
  if (check.obstacle.empty())
    return fmt::format("none yet: the {} needs a few samples of every deviation", kind);
  return fmt::format("none: the {} cannot be finished, as {}", kind, check.obstacle);
}

std::string belief_in_words(Interval loss) {
  return (loss.upper > 0 ? "the loss is " + describe(loss) : "no deviation gains") +
         "; the model alone can be wrong";
}

void add_row(Rows& rows, std::string label, std::string text) {
  rows.push_back({std::move(label), std::move(text)});
}

void add_answer_rows(Rows& rows, const ProfileSpace& space, const Result& result) {
  const bool is_pure = result.strategies.empty();
  const std::string typed = is_pure ? choices(space, result.profile) : as_option(result.strategies);
  if (typed.size() <= longest_option)
    add_row(rows, is_pure ? "as --profile" : "as --strategies", typed);
  if (result.no_pure_equilibrium || result.model_sees_no_pure_equilibrium) {
    add_row(rows, "pure equilibrium",
            fmt::format("{}; --mixed looks for a mixed one{}",
                        result.no_pure_equilibrium ? "the samples show that there is none"
                                                   : "the model alone sees none",
                        is_mixable(space) ? "" : ", but needs fewer actions"));
  }
}

std::string target_standing(const ProfileSpace& space, const Result& result,
                            const Options& options) {
  if (meets_target(result, options)) return std::string{"met"} + scope(space, result);
  const bool is_within = bound_of(result, options).value_or(infinity) <= options.target();
  return is_within && result.check->calls_lacking > 0
             ? "not met yet; the bound is within it, but the check needs more samples to see rare "
               "outcomes"
             : "not met";
}

bool is_told_in_full(const Result& result, const Options& options) {
  return result.equilibria.empty() && !result.no_pure_equilibrium &&
         (is_refuted(result, options) ||
          (bound_of(result, options) && result.check->calls_lacking == 0));
}

void add_bound_rows(Rows& rows, const ProfileSpace& space, const Result& result,
                    const Options& options) {
  if (result.stop == Stop::exhausted && options.target() && result.equilibria.empty())
    add_row(
        rows, "out of reach",
        fmt::format(
            "the samples put every profile's {} above the target; below is the audit of the best",
            name(options.criterion())));
  if (result.contradiction) add_row(rows, "false declaration", *result.contradiction);
  // The opening sentence has the bound that ends a run, and its target.
  if (!is_told_in_full(result, options)) {
    if (options.target())
      add_row(rows, "target",
              target_in_words(options) + ": " + target_standing(space, result, options));
    add_row(rows, fmt::format("{} bound", name(options.criterion())),
            bound_in_words(space, result, options));
  }
  if (options.regret && result.loss_bound)
    add_row(rows, "loss bound",
            at_most(*result.loss_bound) + ", for the sum of all players' gains");
  if (!options.regret && result.regret_bound)
    add_row(rows, "regret bound", at_most(*result.regret_bound) + ", for any one player's gain");
  if (const auto words = shortfall(result, options); words && !is_refuted(result, options))
    add_row(rows, "forecast", *words);
}

void add_check_rows(Rows& rows, const io::GameDescription& game, const Result& result,
                    const Options& options) {
  const Check& check = *result.check;
  const bool is_open =
      !result.loss_bound && (result.stop == Stop::budget_spent || result.stop == Stop::running);
  const char* const subject = is_open ? "the verdict to come" : "this verdict";
  const bool is_test = check.obstacle.empty() && check.kind != Check::Kind::quick_audit;
  if (is_test && !is_told_in_full(result, options))
    add_row(
        rows, "error rate",
        fmt::format("at most {} for {}{}", tools::in_full(check.delta),
                    result.equilibria.size() > 1 ? "all the search's verdicts together" : subject,
                    proviso(check)));
  if (is_test) add_row(rows, "assumes that", std::string{in_words(check.assumption)});
  if (const auto words = rare_outcomes(check); words && result.loss_bound)
    add_row(rows, "rare outcomes", *words + " (see --rarest)");

  add_row(
      rows, "covers",
      check.covers + (check.kind == Check::Kind::quick_audit
                          ? ""
                          : "; the fewest samples of any was " + tools::whole(check.fewest_calls)));
  if (!check.outliers.empty()) {
    std::vector<std::string> ids;
    ids.reserve(check.outliers.size());
    for (const int id : check.outliers) ids.push_back(std::to_string(id));
    add_row(rows, "held up by",
            fmt::format("{} {}, far from the other results; if that is the simulator's mistake, "
                        "arise withdraw takes it back",
                        ids.size() == 1 ? "call" : "calls", tools::first_few(ids, ", ", 8)));
  }
  if (!check.witness) return;
  const Index i = check.witness->player;
  const bool is_one_of_many =
      game.space.players() > tools::most_seats_listed && !game.space.role(i).empty();
  add_row(rows, "shown by samples",
          fmt::format("{} gains about {} by playing {}",
                      is_one_of_many ? "one " + game.space.role(i) : game.names[i],
                      tools::number(check.witness->gain),
                      describe(game.space, check.witness->profile, i)));
}

/// Such as "by a full audit with an error rate of 5%".
std::string grounds(const Check& check) {
  if (check.kind == Check::Kind::quick_audit) return "by a quick audit, if the model is right";
  return fmt::format("by a {}{} with an error rate of {}%{}", kind_in_words(check),
                     check.is_proof() ? ", a statistical proof" : "",
                     tools::in_full(100 * check.delta), proviso(check));
}

std::string equilibria_sentence(const ProfileSpace& space, const Result& result,
                                const Options& options) {
  const bool is_one = result.equilibria.size() == 1;
  return fmt::format(
      "The search found {} {}{}, and {}.", result.equilibria.size(),
      is_one ? "equilibrium" : "equilibria",
      options.target() ? " checked to have " + target_in_words(options) + scope(space, result) : "",
      result.no_other_pure_equilibrium ? "the samples show that any other pure one is a near-copy"
                                       : "there may be others");
}

}  // namespace

std::string as_option(const Strategies& strategies) {
  std::string text;
  for (const Eigen::VectorXd& each : strategies) {
    text += text.empty() ? "[" : "],[";
    for (Index a = 0; a < each.size(); ++a)
      text += fmt::format("{}{:.6g}", a > 0 ? "," : "", each[a]);
  }
  return "'" + text + "]'";
}

bool meets_target(const Result& result, const Options& options) {
  if (result.stop == Stop::target_reached || result.stop == Stop::target_reached_on_sample)
    return true;
  // A search for several may stop for another reason, with an answer that has passed.
  const std::optional<double> bound = bound_of(result, options);
  return !result.equilibria.empty() && bound && bound <= options.target();
}

std::string verdict_sentence(const io::GameDescription& game, const Result& result,
                             const Options& options) {
  if (result.profile.empty()) return "There is no answer yet, as no call has succeeded.";
  if (!result.equilibria.empty()) return equilibria_sentence(game.space, result, options);
  const std::string play = describe(game.space, result.answer(game.space), game.names);
  const std::string answer = short_answer(game, result) ? "The answer " + play : "The answer below";
  if (result.contradiction)
    return answer + " has no bound, as the samples contradict a symmetry that the game declares.";
  if (is_refuted(result, options))
    return fmt::format("{} {}misses the target of {}: its {} is at least {}, {}.", answer,
                       result.stop == Stop::audited ? "" : "is refuted, for it ",
                       target_in_words(options), name(options.criterion()),
                       at_least(result.check->raw_loss.lower), grounds(*result.check));
  if (result.no_pure_equilibrium)
    return "The samples show that no pure profile is an equilibrium; --mixed looks for a mixed "
           "one.";
  const std::optional<double> bound = bound_of(result, options);
  if (!bound)
    return answer + " is the best so far, but has no checked bound and may be no equilibrium.";
  const std::string shown =
      fmt::format("{} is at most {}, {}", name(options.criterion()),
                  at_most(*bound, options.target().value_or(infinity)), grounds(*result.check));

  if (*bound <= options.target() && !meets_target(result, options))
    return fmt::format(
        "{} is not shown to meet the target yet. So far its {} is at most {}, but the {} needs "
        "more samples.",
        answer, name(options.criterion()), at_most(*bound, *options.target()),
        kind_in_words(*result.check));
  if (!options.target())
    return fmt::format("{} has been checked{}: its {}.", answer, scope(game.space, result), shown);
  return fmt::format(
      "{} {} the target of {}{}: its {}.", answer,
      meets_target(result, options) ? "is an equilibrium to within" : "is not shown to meet",
      tools::in_full(*options.target()), scope(game.space, result), shown);
}

std::optional<std::string> shortfall(const Result& result, const Options& options) {
  const int left = std::max(options.budget - result.evaluations, 0);
  if (!result.forecast || result.calls_to_target.value_or(result.forecast->lower) <= left)
    return std::nullopt;
  Interval noise{infinity, 0};
  for (const PlayerSummary& player : result.players) arise::detail::widen(noise, player.noise);
  const std::string least = tools::number(noise.lower, tools::error_digits);
  const std::string most = tools::number(noise.upper, tools::error_digits);
  return fmt::format("at a noise of {} a call, the target needs {}, and the budget has {} left",
                     least == most ? least : least + " to " + most, further_calls(*result.forecast),
                     tools::whole(left));
}

Rows summary(const io::GameDescription& game, const Result& result, const Options& options) {
  Rows rows;
  if (!result.equilibria.empty() || result.no_pure_equilibrium)
    add_row(rows, "answer", answer_in_words(game, result));
  add_row(rows, "stop", std::string{name(result.stop)});
  add_row(
      rows, "calls",
      tools::whole(result.evaluations) +
          (result.failures > 0 ? ", of which " + tools::whole(result.failures) + " failed" : ""));
  if (result.infeasible > 0) add_row(rows, "infeasible", counted(result.infeasible, "profile"));
  if (result.failures > 0) add_row(rows, "last failure", result.last_error);
  if (result.profile.empty()) return rows;
  add_answer_rows(rows, game.space, result);
  add_bound_rows(rows, game.space, result, options);
  if (result.check) {
    if (const auto words = unused_statement(game.space, result, options))
      add_row(rows, "stated noise", *words);
    add_check_rows(rows, game, result, options);
  } else if (result.treated_as_exact) {
    add_row(rows, "assumes that", std::string{in_words(Assumption::equal_repeats)});
  }
  // Beside a bound, the model matters only where it disagrees.
  if (!result.loss_bound || result.model_loss.lower > *result.loss_bound)
    add_row(rows, "model's belief", belief_in_words(result.model_loss));
  if (!result.loss_bound || result.check->kind == Check::Kind::quick_audit)
    add_row(rows, "deviations", simulated_in_words(game.space, result));
  if (!result.failed_deviations.empty())
    add_row(rows, "could not simulate", list_of(game, result.failed_deviations));
  if (const std::vector<Profile> open = open_alternatives(game.space, result); !open.empty())
    add_row(rows, "not ruled out", list_of(game, open));
  if (result.thoroughness.empty()) {
    add_row(rows, "other equilibria", "not looked for (see --equilibria)");
  } else {
    add_row(rows, "equilibria", result.thoroughness);
  }
  return rows;
}

}  // namespace command
