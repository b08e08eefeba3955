#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/check/checker.hpp>
#include <arise/check/report.hpp>
#include <arise/check/symmetry.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/model/posterior.hpp>
#include <arise/rules/deviation_rule.hpp>
#include <arise/rules/rule.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/query.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/handover.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/search/quick_audit.hpp>
#include <arise/solver/costs.hpp>
#include <arise/solver/gain_table.hpp>
#include <arise/solver/known_table.hpp>
#include <arise/solver/nomination.hpp>
#include <arise/solver/opening.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/past.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/search.hpp>
#include <arise/solver/summary.hpp>
#include <arise/solver/verdicts.hpp>

namespace arise {

using DefaultRule = DeviationRule;

/// The search as ask and tell. Several asks may be pending, and be told in any order. The state
/// depends only on the options and on the asks and tells so far.
///
///     Solver solver{space, options};
///     while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
///     Result result = solver.result();
template <Rule R = DefaultRule>
class Solver {
 public:
  explicit Solver(const ProfileSpace& space, const Options& options = {}, R rule = {},
                  const KernelOrDefault& kernel = {});

  [[nodiscard]] const ProfileSpace& space() const { return posterior_.space(); }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::vector<Query> pending() const { return log_.ledger().pending(); }

  /// Those that have ended, in that order, with costs turned into utilities.
  [[nodiscard]] const std::vector<Call>& calls() const { return log_.calls(); }

  void observe(Observer observer) { options_.observer = std::move(observer); }

  /// Lifts a stop that the observer asked for, or that a failing simulator caused.
  void resume();

  /// The next call to make. There is none when the run is over, or must wait for pending calls.
  std::optional<Query> ask();

  /// Asks for `x` in place of the solver's own choice, even past the budget or the target.
  Query ask_for(const Profile& x, std::optional<Seed> seed = std::nullopt);

  /// A utility that is not finite makes the call a failure.
  void tell(int id, const Outcome& outcome);

  /// The call counts against the budget and never enters the model.
  void fail(int id, const std::string& message) { finish(id, Reply::failure(message)); }

  /// The game does not allow this query's profile.
  void tell_infeasible(int id) { finish(id, Reply::infeasible()); }

  /// Brings a solver that has asked nothing to where an earlier one stood, without its work.
  void restore(Past past);

  /// What `restore` needs, besides the calls, to go on exactly as this solver would.
  [[nodiscard]] State state();

  /// For a later `restore`: every verdict so far, whether or not it stands. The list only grows.
  [[nodiscard]] const std::vector<detail::KeptVerdict>& verdicts() const { return verdicts_.all; }

  /// Turns the run to an audit of `x`, with up to `calls` more calls. Its samples are all fresh.
  void audit(const MixedProfile& x, int calls);

  /// Turns the run to showing that the loss of `x` is within `epsilon`, or that it is not.
  void verify(const MixedProfile& x, double epsilon, int calls,
              const Verification& verification = {});

  [[nodiscard]] Stop stop() const;

  /// A copy of the model, fitted to all the data. Its means are costs, if the simulator's are.
  [[nodiscard]] Posterior posterior() const;

  [[nodiscard]] Result result() const;

  /// What each deviation from `x`, which is as a rule the answer, would gain.
  [[nodiscard]] std::vector<Gain> gains(const MixedProfile& x) const;

 private:
  enum class Phase : char {
    design,
    search,
    /// The first calls before a check that the user asked for.
    pilot,
    /// Some of a candidate's deviations are tried once each.
    scout,
    check,
    /// Calls that measure what an equilibrium is worth.
    appraise,
    done
  };

  /// A check that the user asked for.
  struct Commission {
    MixedProfile candidate;
    Check::Kind kind;
  };

  static constexpr std::uint64_t design_stream = 1ULL << 40U;
  static constexpr std::uint64_t seed_stream = design_stream + 1;
  static constexpr std::uint64_t rule_stream = design_stream + 2;
  static constexpr std::uint64_t check_stream = design_stream + 3;
  static constexpr std::uint64_t descent_stream = design_stream + 4;
  static constexpr std::uint64_t pairing_stream = design_stream + 5;
  static constexpr std::uint64_t scout_stream = design_stream + 6;

  [[nodiscard]] int asked() const { return log_.ledger().asked(); }
  [[nodiscard]] Random stream(std::uint64_t label) const {
    return random_.stream(label).stream(log_.ledger().next_id());
  }
  [[nodiscard]] detail::Findings findings() const { return {space(), log_, options_.statements()}; }
  [[nodiscard]] bool is_exact() const { return findings().is_exact(); }
  /// For the next check.
  [[nodiscard]] detail::CheckTerms terms() const;
  [[nodiscard]] bool is_quick() const { return kind() == Check::Kind::quick_audit; }
  /// The length of run before which the search offers no candidate.
  [[nodiscard]] int first_look() const;
  [[nodiscard]] std::optional<MixedProfile> candidate(const SearchState& state) const;
  /// How long the search may take to be sure of a candidate.
  [[nodiscard]] double search_calls() const;
  /// A run that cannot meet its target still earns a bound, and a new one whenever it has doubled.
  [[nodiscard]] bool is_bound_due() const {
    return !is_quick() && verdicts_.passed.empty() &&
           asked() >= std::max(search_calls(), 2.0 * bounded_at_);
  }
  /// That on the answer, if it has one. Of several candidates, the answer has the least bound.
  [[nodiscard]] std::optional<detail::Verdict> verdict() const;
  [[nodiscard]] detail::RunView view() const {
    return {log_, checker_, verdicts_, is_exact(), profiles_, stream(descent_stream), options_};
  }

  std::optional<detail::Request> choose();
  std::optional<detail::Request> choose_in_phase();
  [[nodiscard]] std::optional<Profile> pilot_call() const;
  [[nodiscard]] std::optional<Seed> early_seed(const Profile& x) const;
  [[nodiscard]] Posterior fitted() const;
  [[nodiscard]] bool has_nothing_feasible() const {
    if (log_.successes() > 0) return false;
    return commission_ ? log_.at(commission_->candidate.likeliest()).is_infeasible()
                       : static_cast<double>(log_.infeasible()) >= profiles_;
  }
  [[nodiscard]] bool is_table_known() const {
    return is_exact() && detail::FailurePolicy{log_}.covers(space(), profiles_);
  }
  Query open(const detail::Request& request);

  /// Tells `model` of the calls that `posterior_` has not heard of. A check's calls wait for this.
  void teach(Posterior& model) const;
  void catch_up();
  /// The samples among these places in the log. What they rule out, `model` excludes.
  std::vector<Evaluation> news(Posterior& model, Index first, Index end) const;
  void finish(int id, const Reply& reply);

  /// Moves from phase to phase, as far as the samples allow.
  void advance();
  bool move_on();
  bool start_over();
  /// Works out which verdicts serve the run, and the phase that follows from them.
  void consult();
  bool nominate();
  bool examine(const MixedProfile& x);
  bool review_scouts(bool is_idle);
  bool review_quick_audit();
  bool open_check(const detail::CheckTerms& terms);
  bool review_check();
  bool review_table();
  bool has_settled_suspicions(detail::Verdict& verdict);
  bool reconsider(detail::Verdict verdict);
  void keep(detail::Verdict verdict);
  /// Of a candidate that the search leaves.
  void keep_bound(detail::Verdict verdict);
  /// That of a run whose budget ended first.
  void keep_last_word();
  bool leave(const MixedProfile& x, double shown, const std::optional<Profile>& successor);
  bool end_check(detail::Verdict verdict);
  bool conclude();
  /// The target, which for an exact simulator may be left to rounding.
  [[nodiscard]] double acceptable() const {
    return options_.target().value_or(1e3 * log_.rounding());
  }
  [[nodiscard]] Check::Kind kind() const {
    return commission_ ? commission_->kind : options_.terms().kind;
  }
  /// What the study states of the simulator.
  [[nodiscard]] detail::Statements study() const;
  void commission(const MixedProfile& x, Check::Kind kind, int calls);

  [[nodiscard]] std::string model_part() const;
  [[nodiscard]] std::string progress_part() const;
  [[nodiscard]] std::optional<Tape> take_part(const std::string& name);
  void restore_model();
  /// False if the log has changed since the record was made.
  bool record_progress(Tape& tape);
  void retarget();

  Options options_;
  detail::Search<R> search_;
  Random random_;
  detail::SampleLog log_;
  Posterior prior_;
  Posterior posterior_;
  /// How many profiles the space allows, or has if they are too many to go through.
  double profiles_;
  detail::Opening opening_;
  detail::Checker checker_;
  detail::Verdicts verdicts_;
  Phase phase_ = Phase::design;
  std::optional<Commission> commission_;
  detail::Scouting scouting_;
  /// Calls for scouting, to settle a suspicion, or to measure an equilibrium. They go first.
  detail::CallQueue errands_;
  /// How many of the log's calls the model has heard of.
  Index heard_ = 0;
  /// Repeats have cast doubt on the stated variances, and the model learns the noise instead.
  bool ignores_variances_ = false;
  /// The lengths of the run at which to look for a candidate, and at which it last earned a bound.
  int next_look_ = 0;
  int bounded_at_ = 0;
  /// The failures among this many of the log's calls no longer count against the simulator.
  Index forgiven_ = 0;
  bool interrupted_ = false;
  bool has_default_budget_ = options_.budget == Options::automatic;
  Random units_digest_;
  /// The calls that no longer count.
  std::vector<Query> withdrawn_;
  std::set<int> withdrawn_ids_;
  /// The statements of the search, if the run has been restored for a check with its own.
  std::optional<detail::Statements> study_;
  /// The parts of an earlier state that have not been needed yet.
  State unused_;
};

}  // namespace arise

// The members are not inline, so that `extern template class Solver<>;` spares a file from
// compiling them.
#include <arise/solver/asking.hpp>
#include <arise/solver/checking.hpp>
#include <arise/solver/nominating.hpp>
#include <arise/solver/phases.hpp>
#include <arise/solver/reporting.hpp>
#include <arise/solver/resuming.hpp>
