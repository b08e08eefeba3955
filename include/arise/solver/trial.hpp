#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/bounds/gains.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/deviations.hpp>
#include <arise/solver/examination.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/standards.hpp>
#include <arise/solver/symmetry_check.hpp>

namespace arise::detail {

/// The least loss that the model can tell from zero, since it never treats a call as quite exact.
inline double resolution(const Posterior& posterior) {
  double total = 0;
  for (Index i = 0; i < posterior.players(); ++i) total += 10 * std::sqrt(posterior.least_noise(i));
  return total;
}

inline bool cannot_be_simulated(const MixedProfile& x, const Records& records) {
  if (x.is_pure()) return records.given_up(records.at(x.likeliest()));
  return std::any_of(records.all().begin(), records.all().end(), [&](const auto& entry) {
    return records.given_up(entry.second) && x.may_play(entry.first);
  });
}

/// The check of one candidate, from its first call to its verdict.
class Trial {
 public:
  enum class Status : char {
    /// It needs the calls that the finding wants.
    sampling,
    /// The raw samples pass, but the model's bound is still above the target.
    sharpening,
    passed,
    refuted,
    /// Another candidate may do better; `obstacle` says why.
    set_aside,
    /// No candidate can pass; `obstacle` says why.
    blocked
  };

  struct Terms {
    Check::Kind kind = Check::Kind::full_audit;
    std::optional<double> epsilon{};
    /// If set, an audit that passes turns into a verification.
    std::optional<Verification> verification{};
    /// Scales the number of calls that a close case may take.
    double patience = 1;
  };

  static Check::Kind kind_of(Audit audit) {
    return audit == Audit::quick ? Check::Kind::quick_audit : Check::Kind::full_audit;
  }

  Trial(MixedProfile candidate, const Terms& terms)
      : candidate_{std::move(candidate)}, terms_{terms} {}

  [[nodiscard]] const MixedProfile& candidate() const { return candidate_; }
  [[nodiscard]] Check::Kind kind() const { return terms_.kind; }
  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] bool is_open() const {
    return status_ == Status::sampling || status_ == Status::sharpening;
  }
  [[nodiscard]] const Finding& finding() const { return finding_; }
  [[nodiscard]] double bound() const { return bound_; }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

  /// Brings the status up to date with the data. `state` must refer to `posterior`.
  void review(Posterior& posterior, const SearchState& state, const Records& records,
              const Options& options) {
    obstacle_.clear();
    if (kind() != Check::Kind::verification) audit(posterior, state, records, options);
    if (terms_.verification && status_ == Status::passed) terms_.kind = Check::Kind::verification;
    if (kind() == Check::Kind::verification) verify(state, records, options);
    if (status_ != Status::passed) return;
    if (auto found = contradiction(posterior.space(), records, options.noise))
      halt(Status::blocked, std::move(*found));
  }

  void halt(Status status, std::string obstacle) {
    status_ = status;
    obstacle_ = std::move(obstacle);
  }

 private:
  void audit(Posterior& posterior, const SearchState& state, const Records& records,
             const Options& options) {
    const std::vector<Gains> gains = state.gains(candidate_);
    const Coverage coverage =
        kind() == Check::Kind::quick_audit ? Coverage::spoilers : Coverage::spread;
    const std::vector<Contrast> contrasts = deviations(candidate_, gains, records, coverage);
    // A mixture is fitted to the samples that judge it, which hides its gains; its margin is full.
    const double pure_z = terms_.epsilon ? 0.5 : 1;
    Standard standard =
        audit_standard(records, posterior, options, candidate_.is_pure() ? pure_z : 2.5);
    standard.most_repeats = terms_.epsilon ? 24 * terms_.patience : 6;
    standard.rejection_calls *= standard.rejection_calls > 1 ? terms_.patience : 1;
    const bool exact = records.is_exact(options.noise);
    examine(records, contrasts, standard, exact ? 1 : 3);
    if (status_ == Status::passed) {
      finding_.wanted = role_probes(posterior.space(), candidate_.likeliest(), contrasts, records);
      if (finding_.wanted.empty()) climb(gains);
      if (!finding_.wanted.empty()) status_ = Status::sampling;
    }

    if (status_ == Status::passed && !terms_.epsilon && !options.noise && !contrasts.empty() &&
        records.values().width() == 0)
      halt(Status::blocked,
           "every result is the same, which a rare win would explain too; state the noise, or 0 "
           "for none");

    const double target = terms_.epsilon.value_or(infinity);
    const bool believable = paired_bound(gains, 0) <= target + resolution(posterior);
    if (status_ == Status::sampling && !believable) halt(Status::set_aside, "the model doubts it");
    // With no noise and every deviation simulated, the raw figure is the loss itself.
    const bool complete = finding_.readings >= candidate_.deviation_count(posterior.space());
    if (status_ != Status::passed || (exact && complete)) return;

    double believed = paired_bound(gains, 3);
    if (believed <= target) {
      posterior.fit();
      believed = paired_bound(state.gains(candidate_), 3);
    }
    bound_ = std::max(bound_, believed);
    if (believed <= target) return;
    status_ = Status::sharpening;
    if (!believable || ++sharpened_ > 40 * terms_.patience)
      halt(Status::set_aside, "the model doubts it");
  }

  /// A continuous deviation that pays may be the foot of a greater one, so follow it while it may
  /// rise.
  void climb(const std::vector<Gains>& gains) {
    if (!finding_.witness) return;
    const Gains& player = gains[finding_.witness->player];
    const ActionSet& actions = player.line.space().actions(finding_.witness->player);
    const Index top = player.line.size() - 1;
    if (actions.is_finite() || player.bound(3)[top] <= 1.02 * finding_.witness_gain) return;
    if (++climbed_ <= 8 * actions.dimension()) finding_.wanted = {player.line.profile(top)};
  }

  void verify(const SearchState& state, const Records& records, const Options& options) {
    Standard standard = verification_standard(*terms_.verification, options.noise);
    standard.most_repeats = 100 * terms_.patience;
    const bool trusts_noise = options.noise > 0.0 && !terms_.verification->range;
    examine(records, deviations(candidate_, state.gains(candidate_), records, Coverage::all),
            standard, trusts_noise ? 3 : 1);
    if (status_ == Status::passed && finding_.unreachable > 0)
      halt(Status::set_aside, "a deviation cannot be simulated");
    if (options.noise == 0.0 && !records.is_exact(options.noise))
      halt(Status::blocked, "the noise is stated as 0, but repeated calls differ");
    if (trusts_noise && is_noisier_than(*options.noise, records, state.posterior.players()))
      halt(Status::blocked, "repeated calls differ by more than the stated noise allows");
    if (options.noise || terms_.verification->range || finding_.wanted.empty()) return;
    const Record& next = records.at(finding_.wanted.front());
    for (Index i = 0; i < candidate_.likeliest().players() && next.count() >= 20; ++i) {
      if (!has_many_ties(next, i)) continue;
      halt(Status::blocked,
           "repeated calls give equal values, so the noise is not Gaussian; state the values' "
           "range, or a noise of 0");
    }
  }

  void examine(const Records& records, const std::vector<Contrast>& contrasts,
               const Standard& standard, int own_calls) {
    finding_ = Examination{records, contrasts, standard}.judge(terms_.epsilon);
    bound_ = finding_.loss.upper;
    const Profile& x = candidate_.likeliest();
    const Record& own = records.at(x);
    const double target = terms_.epsilon.value_or(infinity);
    const int lacking = std::max(own_calls - static_cast<int>(own.count()), 0);
    if (lacking > 0) {
      finding_.unseen += lacking - static_cast<Index>(std::erase(finding_.wanted, x));
      finding_.wanted.insert(finding_.wanted.begin(), lacking, x);
    }
    status_ = finding_.wanted.empty() ? Status::passed : Status::sampling;
    if (finding_.loss.lower > target) {
      status_ = Status::refuted;
    } else if (cannot_be_simulated(candidate_, records)) {
      halt(Status::set_aside, "the profile cannot be simulated");
    } else if (status_ == Status::passed && bound_ > target) {
      halt(Status::set_aside, "repeats cannot settle it");
    }
  }

  MixedProfile candidate_;
  Terms terms_;
  Status status_ = Status::sampling;
  Finding finding_;
  double bound_ = infinity;
  std::string obstacle_;
  int sharpened_ = 0;
  int climbed_ = 0;
};

}  // namespace arise::detail
