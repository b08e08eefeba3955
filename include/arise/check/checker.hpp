#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/loss_check.hpp>
#include <arise/check/table_check.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/failure_policy.hpp>

namespace arise::detail {

/// The check under way, what is left of δ, and the candidates that were dropped.
class Checker {
 public:
  /// After k drops a check has the share m / ((m + k)(m + k + 1)) of δ, where m is this for each
  /// equilibrium that is sought. One that passes hands its share on: up to the first wrong verdict,
  /// every wrong candidate was dropped, and so had a share of its own.
  static constexpr double drops_an_answer = 0.25;
  /// After a drop, the search goes on for this share of the run so far before the next check.
  static constexpr double pause = 0.1;

  [[nodiscard]] const std::optional<LossCheck>& check() const { return check_; }
  /// In a search for several equilibria, the checks that have passed.
  [[nodiscard]] const std::vector<LossCheck>& passed() const { return passed_; }

  [[nodiscard]] bool is_open() const {
    return table_ || (check_ && check_->standing() == Standing::open);
  }
  [[nodiscard]] bool has_verdict() const {
    return check_ && !is_open() && check_->standing() != Standing::dropped;
  }
  [[nodiscard]] bool is_paused(int calls) const { return calls < paused_until_; }

  /// Whether the open check has asked for anything yet.
  [[nodiscard]] bool has_begun() const { return rounds().asked() > 0; }

  /// The samples have put every profile's loss above the target.
  [[nodiscard]] bool is_out_of_reach() const { return out_of_reach_; }

  /// What the last dropped check found to be better, if it is new.
  [[nodiscard]] const std::optional<Profile>& successor() const { return successor_; }

  /// For a search's next check.
  [[nodiscard]] CheckTerms terms(Check::Kind kind, std::optional<double> epsilon, double delta,
                                 int equilibria) const {
    const double m = drops_an_answer * equilibria;
    const double share = m / ((m + spent_) * (m + spent_ + 1));
    return {.kind = kind, .epsilon = epsilon, .delta = share * delta};
  }

  /// The loss that each dropped candidate showed. Noise may have wronged it, so it is forgotten
  /// once the run is twice as long.
  [[nodiscard]] std::map<Profile, double> dropped(int calls, bool exact) const {
    std::map<Profile, double> shown;
    for (const auto& [x, drop] : dropped_) {
      if (exact || calls < 2 * drop.calls) shown[x] = drop.loss;
    }
    return shown;
  }

  [[nodiscard]] const std::set<Seed>& seeds() const {
    static const std::set<Seed> none;
    return is_open() ? rounds().seeds() : none;
  }

  /// The next call that has been laid out.
  [[nodiscard]] std::optional<Request> next() const {
    return is_open() ? rounds().next() : std::nullopt;
  }

  /// Hears of every call that is asked.
  void tick_off(const Request& asked) {
    if (is_open()) (table_ ? table_->claims() : check_->claims()).rounds.tick_off(asked);
  }

  void pause_until(int calls) { paused_until_ = calls; }

  /// Each needs the last one closed.
  void open(LossCheck check) { check_ = std::move(check); }
  void open(TableCheck check) { table_ = std::move(check); }

  void close() {
    check_.reset();
    table_.reset();
  }

  /// Takes back the verdicts whose assumption later calls have belied. False if there are none.
  bool drop_outdated() {
    const bool any =
        std::erase_if(passed_, [](const LossCheck& each) { return each.is_outdated(); }) > 0;
    if (!check_ || check_->standing() != Standing::passed || !check_->is_outdated()) return any;
    close();
    return true;
  }

  /// Files the check that has passed, so that another candidate can have one.
  void file() {
    passed_.push_back(std::move(*check_));
    successor_.reset();
    close();
  }

  /// Takes back the finding that the target is out of reach, if the audit of the best profile has
  /// not borne it out.
  void doubt_table(double epsilon) {
    if (!out_of_reach_ || !has_verdict() || check_->predicted_loss() > epsilon) return;
    out_of_reach_ = false;
    close();
  }

  /// Ends a check that rested on this call, which no longer counts. Whoever withdrew it may have
  /// seen its value, so the check's other samples are biased, and its share of δ is spent.
  void withdraw(const Query& query) {
    dropped_.clear();
    if (std::erase_if(passed_,
                      [&](const LossCheck& each) { return each.claims().rest_on(query); }) > 0)
      ++spent_;
    const bool is_about_all = table_ || std::exchange(out_of_reach_, false);
    if (!is_about_all &&
        (!check_ || (check_->standing() != Standing::blocked && !check_->claims().rest_on(query))))
      return;
    spent_ += check_ && check_->claims().is_exact() ? 0 : 1;
    close();
  }

  void record(Tape& tape, const Posterior& posterior, const SampleLog& log,
              const Statements& stated) {
    tape(successor_, dropped_, spent_, paused_until_, out_of_reach_);
    tape.new_row();
    if (tape.echo(table_.has_value())) {
      // The tape replaces all that the constructor works out.
      if (tape.reads())
        table_.emplace(CheckTerms{.epsilon = 0}, posterior, Findings{log, posterior, stated},
                       KnownEquilibria{}, Random{0});
      tape(*table_);
    }
    const auto record_check = [&](LossCheck* written) -> std::optional<LossCheck> {
      tape.new_row();
      const MixedProfile x = tape.echo(written != nullptr ? written->candidate() : MixedProfile{});
      const CheckTerms terms = tape.echo(written != nullptr ? written->terms() : CheckTerms{});
      std::optional<LossCheck> read;
      if (written == nullptr)
        read.emplace(x, terms, posterior, Findings{log, posterior, stated}, Random{0});
      tape(read ? *read : *written);
      if (read) read->read(posterior, {log, posterior, stated});
      return read;
    };
    for (std::size_t k = 0; tape.echo(k < passed_.size()); ++k) {
      if (auto read = record_check(tape.reads() ? nullptr : &passed_[k]))
        passed_.push_back(std::move(*read));
    }
    if (!tape.echo(check_.has_value())) return;
    if (auto read = record_check(tape.reads() ? nullptr : &*check_)) check_ = std::move(read);
  }

  /// Ends a requested audit that has run out of calls, if it has earned a bound.
  void settle(const Posterior& posterior, const Findings& found) {
    check_->settle(posterior, found);
  }

  /// Judges the samples so far, and lays out more calls if `plans`. A check that ends with a
  /// verdict on its candidate stays.
  void review(const Posterior& posterior, const Findings& found, bool plans) {
    if (table_) table_->review(found, plans);
    if (check_) check_->review(posterior, found, plans);
    const Standing standing = table_ ? table_->standing() : check_->standing();
    if (standing == Standing::open || has_verdict()) return;
    const int calls = found.log.ledger().asked();
    out_of_reach_ = standing == Standing::passed;
    if (!found.is_exact() && (table_ || !check_->is_quick())) {
      spent_ += has_begun() ? 1 : 0;
      paused_until_ = calls + 1 + static_cast<int>(pause * calls);
    }
    if (check_ && check_->candidate().is_pure()) {
      const double loss = found.is_exact() && check_->predicted_loss() <= check_->terms().epsilon
                              ? check_->earned_bound(false)
                              : check_->predicted_loss();
      dropped_[check_->candidate().likeliest()] = {loss, calls};
    }
    successor_ = check_ ? check_->successor() : std::nullopt;
    if (successor_ && dropped_.contains(*successor_)) successor_.reset();
    close();
  }

 private:
  struct Drop {
    double loss = 0;
    int calls = 0;

    void record(Tape& tape) { tape(loss, calls); }
  };

  [[nodiscard]] const Rounds& rounds() const {
    return (table_ ? table_->claims() : check_->claims()).rounds;
  }

  std::optional<LossCheck> check_;
  std::vector<LossCheck> passed_;
  std::optional<TableCheck> table_;
  std::optional<Profile> successor_;
  std::map<Profile, Drop> dropped_;
  int spent_ = 0;
  int paused_until_ = 0;
  bool out_of_reach_ = false;
};

}  // namespace arise::detail
