#pragma once

#include <cstddef>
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
#include <arise/engine/costs.hpp>
#include <arise/engine/form.hpp>
#include <arise/engine/gain_table.hpp>
#include <arise/engine/known_table.hpp>
#include <arise/engine/nomination.hpp>
#include <arise/engine/opening.hpp>
#include <arise/engine/search.hpp>
#include <arise/engine/summary.hpp>
#include <arise/engine/verdicts.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/model/posterior.hpp>
#include <arise/rules/rule.hpp>
#include <arise/run/options.hpp>
#include <arise/run/query.hpp>
#include <arise/run/result.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/handover.hpp>
#include <arise/search/quick_audit.hpp>
#include <arise/solver/past.hpp>
#include <arise/surrogate/initial_design.hpp>

namespace arise::detail {

/// All of a solver but its type. solver/solver.hpp says what the public members do, and the files
/// beside this one define them.
class Engine {
 public:
  Engine(const ProfileSpace& space, const Options& options, AnyRule rule, const Form& form,
         const KernelOrDefault& kernel);

  [[nodiscard]] const ProfileSpace& space() const { return posterior_.space(); }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const SampleLog& log() const { return log_; }
  [[nodiscard]] const std::vector<KeptVerdict>& verdicts() const { return verdicts_.all; }
  void observe(Observer observer) { options_.observer = std::move(observer); }
  void resume();
  void set_budget(int calls);
  void propose(const MixedProfile& x);
  std::optional<Query> ask();
  Query ask_for(const Profile& x, std::optional<Seed> seed);
  void tell(int id, const Reply& reply);
  void audit(const MixedProfile& x, int calls);
  void verify(const MixedProfile& x, double epsilon, int calls, const Verification& verification);
  void restore(Past past);
  [[nodiscard]] State state();
  [[nodiscard]] Stop stop() const;
  /// It lasts until the next result.
  [[nodiscard]] const Posterior& fitted() const;
  [[nodiscard]] Result result() const;
  [[nodiscard]] std::vector<Gain> gains(const MixedProfile& x) const;
  [[nodiscard]] Samples samples(const MixedProfile& x) const;
  [[nodiscard]] Outcomes outcomes(const MixedProfile& x) const;

 private:
  enum class Phase : char {
    /// The initial design, and then the rule's calls.
    search,
    /// The first calls before a check that the user asked for.
    pilot,
    /// Some of a candidate's deviations are tried once each.
    scout,
    check,
    /// Calls that measure what an equilibrium is worth.
    measure,
    done
  };

  static constexpr int most_modelled = 2000;

  /// A check that the user asked for.
  struct Requested {
    MixedProfile candidate;
    Check::Kind kind;
  };

  [[nodiscard]] int asked() const { return log_.ledger().asked(); }
  [[nodiscard]] Random stream(std::uint64_t label) const {
    return random_.stream(label).stream(log_.ledger().next_id());
  }
  [[nodiscard]] Findings findings() const { return {space(), log_, statements_of(options_)}; }
  [[nodiscard]] const Regime& regime() const { return findings().regime(); }
  [[nodiscard]] bool is_exact() const { return regime().settles; }
  /// For the next check.
  [[nodiscard]] CheckTerms terms() const;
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
  [[nodiscard]] std::optional<Verdict> verdict() const;
  [[nodiscard]] RunView view() const {
    return {log_,    checker_, verdicts_, regime(), *form_, profiles_, stream(descent_stream),
            options_};
  }

  std::optional<Request> choose();
  std::optional<Request> choose_in_phase();
  [[nodiscard]] std::optional<Profile> pilot_call() const;
  [[nodiscard]] std::optional<Seed> early_seed(const Profile& x) const;
  [[nodiscard]] bool has_nothing_feasible() const {
    if (log_.successes() > 0) return false;
    return request_ ? log_.at(request_->candidate.likeliest()).is_infeasible()
                    : static_cast<double>(log_.infeasible()) >= profiles_;
  }
  [[nodiscard]] bool is_table_known() const {
    return is_exact() && FailurePolicy{log_}.covers(space(), profiles_);
  }
  /// A model of a large table that is known would only blur it. It gets the answer's lines alone.
  [[nodiscard]] bool needs_no_model() const {
    return !request_ && log_.successes() > most_modelled && is_table_known();
  }
  Query open(const Request& call);

  /// Tells `model` of the calls that `posterior_` has not heard of. A check's calls wait for this.
  void teach(Posterior& model) const;
  void catch_up();
  /// The samples among these places in the log. What they rule out, `model` excludes.
  std::vector<Evaluation> news(Posterior& model, Index first, Index end) const;

  /// The phase to go to; nothing if the run stays as it is.
  using Step = std::optional<Phase>;

  /// Moves the run on as far as the samples allow. False if it has not moved.
  bool advance();
  /// For a change from outside the run: back to the first phase, with every verdict still to
  /// follow.
  void restart() {
    followed_.clear();
    phase_ = drop_candidate();
  }
  Step next_step();
  Phase drop_candidate();
  Phase follow_verdicts();
  Step nominate();
  Phase examine(const MixedProfile& x);
  Step review_scouts(bool is_idle);
  Step review_quick_audit();
  Phase open_check(const CheckTerms& terms);
  Step review_check();
  Step review_table();
  Step reconsider(Verdict verdict);
  Phase leave(const MixedProfile& x, double shown, const std::optional<Profile>& successor);
  Phase end_check(Verdict verdict);
  Phase conclude();
  /// Queues the calls that `x` lacks for the usual number of samples.
  void plan_measuring(const MixedProfile& x);
  /// Those that have passed, the best first.
  [[nodiscard]] std::vector<std::pair<Verdict, Outcomes>> ranked_equilibria() const;

  bool has_settled_suspicions(Verdict& verdict);
  /// Works out which verdicts serve the run.
  void review_verdicts();
  void keep(Verdict verdict);
  /// Of a candidate that the search leaves.
  void keep_bound(Verdict verdict);
  /// That of a run whose budget ended first.
  void keep_last_word();
  /// The target, which for an exact simulator may be left to rounding.
  [[nodiscard]] double acceptable() const {
    return options_.target().value_or(1e3 * log_.rounding());
  }
  [[nodiscard]] Check::Kind kind() const {
    return request_ ? request_->kind : options_.check_kind();
  }
  /// What the study states of the simulator.
  [[nodiscard]] Statements study() const;
  void request(const MixedProfile& x, Check::Kind kind, int calls);

  [[nodiscard]] std::string model_part() const;
  [[nodiscard]] std::string progress_part() const;
  [[nodiscard]] std::optional<Tape> take_part(const std::string& name);
  void restore_model();
  /// False if the log has changed since the record was made.
  bool record_progress(Tape& tape);
  void retarget();

  Options options_;
  Search search_;
  /// That of the rule's answers, or of the candidate that the user asked to check.
  const Form* form_;
  Random random_;
  SampleLog log_;
  Posterior prior_;
  Posterior posterior_;
  mutable std::optional<Posterior> fitted_;
  /// How many profiles the space allows, or has if they are too many to go through.
  double profiles_;
  Opening opening_;
  Checker checker_;
  Verdicts verdicts_;
  /// Those of the verdicts in use that the phase has allowed for.
  std::vector<std::size_t> followed_;
  Phase phase_ = Phase::search;
  std::optional<Requested> request_;
  /// The first candidate, unless the search has examined one.
  std::optional<MixedProfile> proposed_;
  bool has_examined_ = false;
  Scouting scouting_;
  /// Calls for scouting, to settle a suspicion, or to measure an equilibrium. They go first.
  CallQueue planned_;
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
  std::optional<Statements> study_;
  /// The parts of an earlier state that have not been needed yet.
  State unused_;
};

}  // namespace arise::detail
