#include "display.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/wording.hpp"

namespace command {
namespace {

using namespace arise;
using namespace std::chrono_literals;
using examples::describe;

std::string duration_in_words(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string list_of(const ProfileSpace& space, const std::vector<Profile>& profiles) {
  constexpr std::size_t most = 8;
  std::string text;
  for (std::size_t k = 0; k < std::min(profiles.size(), most); ++k)
    text += (k > 0 ? " " : "") + describe(space, profiles[k]);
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

std::string choices(const Strategies& strategies) {
  std::string text;
  for (const Eigen::VectorXd& each : strategies) {
    text += text.empty() ? "[" : "],[";
    for (Index a = 0; a < each.size(); ++a)
      text += fmt::format("{}{:.6g}", a > 0 ? "," : "", each[a]);
  }
  return "'" + text + "]'";
}

/// A line's worth. The players' table has a mixed answer in full.
constexpr std::size_t longest_mixture = 76;

std::string answer_in_words(const ProfileSpace& space, const Result& result) {
  if (result.profile.empty()) return "none yet";
  const std::string text = describe(space, result.answer(space));
  return result.strategies.empty() || text.size() <= longest_mixture ? text
                                                                     : "the mixed strategies below";
}

std::string coverage_in_words(double unsimulated) {
  if (unsimulated == infinity) return "continuous, so only a sample was simulated";
  return unsimulated > 0 ? fmt::format("{:.0f} never simulated", unsimulated) : "all simulated";
}

std::string bound_in_words(const Result& result, const Options& options) {
  if (!result.check && options.epsilon) return "none: no profile has passed its check";
  if (!result.check)
    return "none: the search has audited no profile (see --epsilon, and arise audit)";
  const std::array<const char*, 3> kinds{"quick audit", "full audit", "verification"};
  const char* const kind = kinds.at(static_cast<std::size_t>(result.check->kind));
  if (result.loss_bound) return fmt::format("{:.3g}, by {}", *result.loss_bound, kind);
  if (result.check->bound_so_far)
    return fmt::format("{:.3g} so far; the {} needs about {} more calls",
                       *result.check->bound_so_far, kind, result.check->calls_lacking);
  if (result.check->calls_lacking > 0)
    return fmt::format("none yet: the {} needs about {} more calls", kind,
                       result.check->calls_lacking);
  if (result.stop == Stop::refuted)
    return fmt::format("none: the {} shows a loss of at least {:.3g}", kind,
                       result.check->raw_loss.lower);
  return fmt::format("none: the {} cannot be finished, as {}", kind, result.check->obstacle);
}

/// What the target still needs, with the noise behind that, if the budget cannot pay for it.
std::optional<std::string> shortfall(const Result& result, int budget) {
  const int left = budget - result.evaluations;
  if (result.calls_to_target.value_or(0) <= left) return std::nullopt;
  Interval noise{infinity, 0};
  for (const PlayerSummary& player : result.players)
    noise = {std::min(noise.lower, player.noise), std::max(noise.upper, player.noise)};
  return fmt::format(
      "at a noise of {} a call, the target needs about {:.0f} more calls{}, and the budget has {} "
      "left; "
      "raise --budget or --epsilon",
      describe(noise), *result.calls_to_target,
      result.check ? "" : " (fewer if seeds share their noise)", std::max(left, 0));
}

/// The C0 and C1 controls, the line and paragraph separators, and Unicode's Bidi_Control.
bool is_control(unsigned code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
         code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::string printable_table(Rows rows) {
  for (std::vector<std::string>& row : rows) {
    for (std::string& cell : row) cell = printable(cell);
  }
  return examples::aligned(rows);
}

}  // namespace

std::string printable(const std::string& text) {
  const auto valid = io::Json::parse(io::one_line(text)).get<std::string>();
  std::string out;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest.front());
    const auto ones = static_cast<unsigned>(std::countl_one(lead));
    const std::string_view character = rest.substr(0, std::max(ones, 1U));
    unsigned code = lead & (0x7fU >> ones);
    for (const unsigned char next : character.substr(1)) code = (code << 6U) | (next & 0x3fU);
    out += is_control(code) ? fmt::format("\\u{:04x}", code) : std::string{character};
    rest.remove_prefix(character.size());
  }
  return out;
}

Display::Display(ProfileSpace space)
    : space_{std::move(space)},
      on_terminal_{isatty(STDERR_FILENO) != 0},
      next_look_{start_ + (on_terminal_ ? 0s : 5s)} {}

Display::~Display() { clear_line(); }

void Display::clear_line() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

Result Display::last_look() {
  const std::scoped_lock lock{mutex_};
  return last_look_;
}

void Display::note(const std::string& message) {
  const std::scoped_lock lock{mutex_};
  clear_line();
  std::fputs(("arise: " + printable(message) + '\n').c_str(), stderr);
}

void Display::update(const Progress& progress, int budget) {
  ++calls_seen_;
  if (!progress.outcome && progress.error != Infeasible::message && ++failures_ <= 3)
    note(fmt::format("call {} failed: {}", progress.query.id, progress.error));
  const Clock::time_point now = Clock::now();
  // However quick the calls, the model soon knows enough to say that a target is out of reach.
  const bool is_early_look = calls_seen_ == 30 || calls_seen_ == 100;
  const bool look = now >= next_look_;
  if (look || is_early_look) {
    // A look costs a fit, so looks take a tenth of the time at most.
    const Result result = progress.result();
    if (result.contradiction && !std::exchange(warned_, true)) {
      note(*result.contradiction +
           ". There will be no bound; remove the declaration and resume from the journal");
    }
    if (const auto words = shortfall(result, budget); words && !std::exchange(forewarned_, true))
      note(*words);
    if (!result.profile.empty())
      best_ = ", best " + printable(describe(space_, result.answer(space_)));
    next_look_ =
        now + std::max<Clock::duration>(10 * (Clock::now() - now), on_terminal_ ? 200ms : 10s);
    const std::scoped_lock lock{mutex_};
    last_look_ = result;
  }
  const double each = std::chrono::duration<double>{now - start_}.count() / calls_seen_;
  const std::string line =
      fmt::format("{}, {} left at most{}{}", examples::progress_bar(progress.evaluations, budget),
                  duration_in_words(each * std::max(budget - progress.evaluations, 0)),
                  failures_ > 0 ? fmt::format(", {} failed", failures_) : "", best_);
  const std::scoped_lock lock{mutex_};
  last_look_.evaluations = progress.evaluations;
  clear_line();
  if (on_terminal_ || look)
    std::fputs((on_terminal_ ? line.substr(0, terminal_width() - 1) : line + '\n').c_str(), stderr);
}

Rows summary(const io::GameDescription& game, const Result& result, const Options& options) {
  Rows rows;
  const auto add = [&](std::string label, std::string text) {
    rows.push_back({std::move(label), std::move(text)});
  };
  add("answer", answer_in_words(game.space, result));
  add("stop", std::string{name(result.stop)});
  add("calls",
      fmt::format("{}{}", result.evaluations,
                  result.failures > 0 ? fmt::format(", of which {} failed", result.failures) : ""));
  if (result.infeasible > 0) add("infeasible", fmt::format("{} profiles", result.infeasible));
  if (result.failures > 0) add("last failure", result.last_error);
  if (result.profile.empty()) return rows;
  if (result.strategies.empty()) {
    add("as --profile", choices(game.space, result.profile));
  } else if (const std::string text = choices(result.strategies); text.size() <= longest_mixture) {
    add("as --strategies", text);
  }
  if (result.no_pure_equilibrium || result.model_sees_no_pure_equilibrium) {
    add("pure equilibrium",
        fmt::format("{}; --mixed looks for a mixed one{}",
                    result.no_pure_equilibrium ? "the samples show that there is none"
                                               : "the model alone sees none",
                    is_mixable(game.space) ? "" : ", but needs fewer actions"));
  }
  if (result.stop == Stop::exhausted && options.epsilon)
    add("out of reach",
        "the samples put every profile's loss above the target; below is the audit of the best");
  if (result.contradiction) add("false declaration", *result.contradiction);
  if (options.epsilon)
    add("target", fmt::format("a loss of at most {}: {}", *options.epsilon,
                              result.stop == Stop::target_reached ? "met" : "not met"));
  add("loss bound", bound_in_words(result, options));
  if (const auto words = shortfall(result, options.budget)) add("forecast", *words);
  if (result.check) {
    add("error rate",
        fmt::format(
            "at most {:g} for {}{}", result.check->delta,
            result.stop == Stop::budget_spent || result.stop == Stop::running
                ? "the verdict to come"
                : "this verdict",
            result.check->kind == Check::Kind::quick_audit ? ", if the model is right" : ""));
    add("assumes that", std::string{in_words(result.check->assumption)});
    add("covers", result.check->covers);
    add("fewest calls", fmt::format("{} of any deviation", result.check->fewest_calls));
  } else if (result.treated_as_exact) {
    add("assumes that", std::string{in_words(Assumption::equal_repeats)});
  }
  if (result.check && result.check->witness) {
    const Deviation& witness = *result.check->witness;
    add("shown by samples",
        fmt::format("{} gains about {:.3g} by playing {}", game.names[witness.player], witness.gain,
                    describe(game.space, witness.profile, witness.player)));
  }
  add("model's belief",
      "the loss is " + describe(result.model_loss) + "; the model alone can be wrong");
  add("deviations", coverage_in_words(result.unsimulated_deviations));
  if (!result.failed_deviations.empty())
    add("could not simulate", list_of(game.space, result.failed_deviations));
  if (!result.alternatives.empty()) add("not ruled out", list_of(game.space, result.alternatives));
  return rows;
}

Rows player_table(const io::GameDescription& game, const Result& result, const Options& options) {
  Rows rows{
      {"player", "action", options.minimise ? "cost" : "utility", "best deviation", "its gain"}};
  const MixedProfile answer = result.answer(game.space);
  for (Index i = 0; i < std::ssize(result.players); ++i) {
    const std::vector<std::string> actions = examples::actions_played(game.space, answer, i);
    const PlayerSummary& player = result.players[i];
    const std::optional<Deviation>& best = player.temptation;
    rows.push_back(
        {game.names[i], actions.front(),
         fmt::format("{:.4g} +/- {:.2g}", player.utility, player.standard_error),
         best ? describe(game.space, best->profile, i) : "-",
         best ? fmt::format("{:.3g} +/- {:.2g}", best->gain, best->standard_error.value_or(0))
              : "-"});
    for (std::size_t k = 1; k < actions.size(); ++k) rows.push_back({"", actions[k], "", "", ""});
  }
  return rows;
}

void print_summary(const io::GameDescription& game, const Result& result, const Options& options) {
  std::string text = printable_table(summary(game, result, options));
  if (!result.profile.empty()) text += '\n' + printable_table(player_table(game, result, options));
  fmt::print("{}", text);
}

}  // namespace command
