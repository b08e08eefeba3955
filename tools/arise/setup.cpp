#include "setup.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>

#include <fmt/format.h>

#include <arise/arise.hpp>
#include <arise/io/nfg.hpp>
#include <arise/io/payoff_forms.hpp>
#include <arise/io/settings.hpp>

namespace command {
namespace {

using namespace arise;

/// FNV-1a over the payoffs in their shortest decimal form.
std::string fingerprint_of(const Eigen::MatrixXd& table) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (Index k = 0; k < table.size(); ++k) {
    for (const char c : fmt::format("{} ", table(k)))
      hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  }
  return fmt::format("{:016x}", hash);
}

/// An option's value is a JSON list without its outer brackets.
io::Json parse_list(const char* option, const std::string& value, const char* form) {
  const std::string text = "[" + value + "]";
  detail::require(io::Json::accept(text), option, " is ", io::excerpt(value), "; it needs ", form);
  return io::at_place(option, [&] { return io::parse_json(text); });
}

MixedProfile read_strategies(const ProfileSpace& space, const io::Json& lists) {
  Strategies strategies;
  for (const io::Json& each : lists) strategies.push_back(io::to_vector(each));
  if (space.has_shared_roles() && std::ssize(strategies) < space.players()) {
    Strategies by_player;
    std::size_t roles = 0;
    for (Index i = 0; i < space.players(); ++i) {
      const Index first = space.first_of_role(i);
      detail::require(first < i || roles < strategies.size(),
                      "it needs one list a role, or one a player");
      by_player.push_back(first < i ? Eigen::VectorXd{by_player[first]} : strategies[roles++]);
    }
    detail::require(roles == strategies.size(), "it needs one list a role, or one a player");
    strategies = std::move(by_player);
  }
  return {space, std::move(strategies)};
}

/// A game file, or by its name a table of payoffs.
LoadedGame read_unsolved(const std::string& path, const std::string& text) {
  const std::string ending = detail::folded(std::filesystem::path{path}.extension().string());
  if (!detail::is_among(ending, {".csv", ".tsv", ".txt"}) || io::Json::accept(text, true))
    return {io::read_game(io::parse_json(text))};
  std::optional<io::PayoffRows> rows = io::read_payoffs(text);
  detail::require(
      rows.has_value(),
      "it is no table of payoffs. A matrix names the same strategies above its columns and "
      "before its rows; match results are headed a, b, wins, losses or a, b, winner; and a table "
      "by counts has "
      "the columns \"NAME count\" and \"NAME utility\" for each strategy");
  return {.description = rows->game, .rows = std::move(rows)};
}

/// The journal's settings, less those that `--unset` names.
io::Json without(io::Json settings, const Request& request) {
  const io::Json defaults = Search{{}, usual_rule}.settings();
  for (const std::string& name : request.unset) {
    std::string key = name.substr(std::min(name.find_first_not_of('-'), name.size()));
    std::replace(key.begin(), key.end(), '-', '_');
    if (key == "mixed") key = "rule";
    if (key == "minimize") key = "minimise";
    std::string names;
    for (const auto& item : defaults.items()) names += ' ' + option_name(item.key()).substr(2);
    detail::require(defaults.contains(key), "--unset: a journal keeps no option ",
                    io::excerpt(name), "; it keeps", names);
    detail::require(!request.settings.contains(key), option_name(key), " is both given and unset");
    settings.erase(key);
  }
  return settings;
}

/// The last verdict, if the user asked for that check of the study's one answer, and it still
/// stands.
std::optional<io::Json> check_of_answer(const io::History& history,
                                        const std::vector<io::Json>& verdicts) {
  if (verdicts.empty() || !history.settings().contains("answer") ||
      io::read_options(history.settings()).equilibria)
    return std::nullopt;
  const io::Json& last = verdicts.back();
  const ProfileSpace& space = history.game().space;
  const bool is_wanted = last["standing"] == "stands" &&
                         io::member(io::member(last, "check"), "requested") == true &&
                         io::read_answer(space, last) == kept_answer(space, history.settings());
  return is_wanted ? std::optional<io::Json>{std::in_place, last} : std::nullopt;
}

}  // namespace

std::string option_name(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return "--" + key;
}

LoadedGame load_game(const Request& request) {
  if (request.game.empty()) {
    detail::require(request.verb != "ask" || std::filesystem::exists(request.journal),
                    "there is no journal ", request.journal,
                    " yet; the first ask needs a game file");
    const io::Journal journal{request.journal, io::Journal::Access::read};
    return {journal.history().game(), journal.history().fingerprint()};
  }
  return io::at_place(request.game, [&]() -> LoadedGame {
    const std::string text = io::read_file(request.game);
    io::require_utf8(text);
    if (!io::is_nfg(text) && !request.game.ends_with(".nfg"))
      return read_unsolved(request.game, text);
    io::TableGame game = io::read_nfg(text);
    return {std::move(game.description), fingerprint_of(game.utilities), std::move(game.utilities)};
  });
}

io::Journal open_journal(const Request& request, io::Journal::Access access) {
  detail::require(std::filesystem::exists(request.journal), "there is no journal ",
                  request.journal);
  if (request.game.empty()) return io::Journal{request.journal, access};
  const LoadedGame game = load_game(request);
  return {request.journal, game.description, game.fingerprint, access};
}

Search read_search(const io::Json& settings) {
  return {io::read_options(settings), io::to_text(settings.value("rule", io::Json(usual_rule)))};
}

io::Json Search::settings() const {
  io::Json all = io::to_json(options);
  all["rule"] = rule;
  return all;
}

Search settle_search(const Request& request, const LoadedGame& game,
                     const io::Json& journal_settings) {
  io::Json settings = io::Json::object();
  if (game.table && request.simulator.empty() && request.verb != "ask") settings["noise"] = 0;
  settings.update(without(journal_settings, request));
  const io::Json earlier_noise = journal_settings.value("noise", io::Json());
  // A new aim replaces one of another kind.
  constexpr std::array aims{"epsilon", "regret", "best_bound"};
  if (std::any_of(aims.begin(), aims.end(),
                  [&](const char* aim) { return request.settings.contains(aim); })) {
    for (const char* aim : aims) settings.erase(aim);
  }
  // So does an option that cannot go with one that the journal has kept.
  for (const char* key : {"equilibria", "quick_audit", "verify"}) {
    if (request.settings.contains("best_bound")) settings.erase(key);
  }
  if (request.settings.value("quick_audit", false)) settings.erase("rarest");
  settings.update(request.settings);
  detail::require(!game.table || !request.simulator.empty() || earlier_noise.is_null() ||
                      settings["noise"] == earlier_noise,
                  "the journal's calls had another --noise; a .nfg game's noise cannot change");
  Search search = read_search(settings);
  if (game.table && request.simulator.empty() && request.verb == "solve" &&
      search.options.noise == 0.0 &&
      static_cast<double>(game.table->size()) <= max_mixed_utilities &&
      (search.rule == "deviation" || search.rule == "mixed")) {
    if (search.options.budget == Options::automatic)
      search.options.budget =
          std::max(Options::without_target, static_cast<int>(game.table->rows()));
    search.reads_whole_table = search.options.budget >= game.table->rows();
  }
  search.options.jobs = request.jobs;
  search.options.validate();
  return search;
}

std::optional<MixedProfile> parse_candidate(const ProfileSpace& space, const Request& request) {
  if (!request.profile.empty()) {
    const io::Json choices =
        parse_list("--profile", request.profile, "action numbers, counted from 0, as in 40,2,1");
    return io::at_place("--profile", [&] { return io::read_choices(space, choices); });
  }
  if (request.strategies.empty()) return std::nullopt;
  const io::Json lists =
      parse_list("--strategies", request.strategies,
                 "a list of decimals for each player, as in [0.5,0.5],[0.2,0,0.8]");
  return io::at_place("--strategies", [&] {
    // --json prints them within one more pair of brackets.
    const bool wrapped =
        lists.size() == 1 && lists[0].is_array() && !lists[0].empty() && lists[0][0].is_array();
    return read_strategies(space, wrapped ? lists[0] : lists);
  });
}

io::Json settings_with_answer(const Request& request, const io::History& history) {
  io::Json settings = without(history.settings(), request);
  if (request.settings.contains("minimise") &&
      request.settings["minimise"] != io::read_options(settings).minimise) {
    settings["minimise"] = request.settings["minimise"];
    settings.erase("answer");
  }
  if (settings.contains("answer")) return settings;
  const ProfileSpace& space = history.game().space;
  AnySolver search = read_search(settings).solver(space);
  search.restore(history.past());
  const io::Json result = io::to_json(space, search.result());
  for (const char* key : {"indices", "actions", "strategies"}) {
    if (!result.value(key, io::Json()).is_null()) settings["answer"][key] = result[key];
  }
  return settings;
}

std::optional<MixedProfile> kept_answer(const ProfileSpace& space, const io::Json& settings) {
  if (!settings.contains("answer")) return std::nullopt;
  return io::at_place("the journal's answer",
                      [&] { return io::read_answer(space, settings["answer"]); });
}

void start_check(AnySolver& solver, const MixedProfile& x, bool verifies, int calls) {
  const std::optional<double> epsilon = solver.options().target();
  if (verifies && !epsilon) throw InvalidInput{"verify needs --epsilon or --regret"};
  verifies ? solver.verify(x, *epsilon, calls) : solver.audit(x, calls);
}

AnySolver solver_for_answer(const io::History& history, const std::vector<io::Json>& verdicts,
                            int jobs) {
  const ProfileSpace& space = history.game().space;
  const std::optional<io::Json> verdict = check_of_answer(history, verdicts);
  io::Json settings = history.settings();
  if (verdict) settings.update(io::member(*verdict, "terms"));
  Search search = read_search(settings);
  search.options.jobs = jobs;
  AnySolver solver = search.solver(space);
  if (verdict)
    start_check(solver, io::read_answer(space, *verdict),
                io::member((*verdict)["check"], "kind") == "verification", 0);
  return solver;
}

}  // namespace command
