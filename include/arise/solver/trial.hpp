#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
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

namespace arise::detail {

/// The least loss that the model can tell from zero, since it never treats a call as quite exact.
inline double resolution(const Posterior& posterior) {
  double total = 0;
  for (Index i = 0; i < posterior.players(); ++i) {
    total += 10 * std::sqrt(posterior.least_noise(i));
  }
  return total;
}

/// The check of one candidate, from its first call to its verdict.
class Trial {
 public:
  enum class Status : char {
    /// It needs the calls in `wanted`.
    sampling,
    /// The raw samples pass, but the model's bound is still above the target.
    sharpening,
    passed,
    refuted,
    /// The model no longer believes in the candidate, or repeats cannot settle it.
    set_aside
  };

  struct Terms {
    std::optional<double> epsilon{};
    /// Empty to skip the audit.
    std::optional<Audit> audit{};
    /// Follows the audit.
    std::optional<Verification> verification{};
    /// Scales the number of repeats that a close call may take.
    double patience = 1;
  };

  Trial(Profile candidate, const Terms& terms) : candidate_{std::move(candidate)}, terms_{terms} {}

  [[nodiscard]] const Profile& candidate() const { return candidate_; }
  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] bool is_open() const {
    return status_ == Status::sampling || status_ == Status::sharpening;
  }
  [[nodiscard]] const Finding& finding() const { return finding_; }
  [[nodiscard]] double bound() const { return bound_; }
  [[nodiscard]] bool is_verification() const { return !terms_.audit; }
  [[nodiscard]] const Terms& terms() const { return terms_; }

  /// Brings the status up to date with the data. `state` must refer to `posterior`.
  void review(Posterior& posterior, const SearchState& state, const Records& records,
              const Options& options) {
    if (terms_.audit) audit(posterior, state, records, options);
    if (terms_.audit && terms_.verification && status_ == Status::passed) terms_.audit.reset();
    if (!terms_.audit && terms_.verification) verify(state, records, options);
  }

 private:
  void audit(Posterior& posterior, const SearchState& state, const Records& records,
             const Options& options) {
    const std::vector<Gains> gains = state.gains(candidate_);
    const Coverage coverage = terms_.audit == Audit::quick ? Coverage::spoilers : Coverage::spread;
    Standard standard = audit_standard(records, posterior, options, terms_.epsilon);
    standard.most_repeats *= terms_.patience;
    examine(records, deviations(candidate_, gains, records, coverage), standard,
            options.noise == 0.0 ? 1 : 3);
    if (status_ == Status::refuted) return;

    // With no noise and every deviation simulated, the raw figure is the loss itself.
    const bool exact = options.noise == 0.0 && coverage == Coverage::spread &&
                       std::all_of(gains.begin(), gains.end(), [](const Gains& player) {
                         return player.line.size() <= most_audited_actions;
                       });
    const double target = terms_.epsilon.value_or(infinity);
    if (status_ == Status::sampling && paired_bound(gains, 0) > target + resolution(posterior)) {
      status_ = Status::set_aside;
    }
    if (status_ != Status::passed || exact) return;
    double believed = paired_bound(gains, 3);
    if (believed <= target) {
      posterior.fit();
      believed = paired_bound(state.gains(candidate_), 3);
    }
    bound_ = std::max(bound_, believed);
    if (believed <= target) return;
    const bool hopeful = paired_bound(gains, 0) <= target && ++sharpened_ <= 40 * terms_.patience;
    status_ = hopeful ? Status::sharpening : Status::set_aside;
  }

  void verify(const SearchState& state, const Records& records, const Options& options) {
    examine(records, deviations(candidate_, state.gains(candidate_), records, Coverage::all),
            verification_standard(*terms_.verification, options.noise), 1);
    // A proof cannot pass over a deviation that was never simulated.
    if (status_ == Status::passed && finding_.unreachable > 0) status_ = Status::set_aside;
  }

  void examine(const Records& records, const std::vector<Contrast>& contrasts,
               const Standard& standard, int own_calls) {
    finding_ = Examination{records, contrasts, standard}.judge(terms_.epsilon);
    bound_ = finding_.loss.upper;
    const Record& own = records.at(candidate_);
    const double target = terms_.epsilon.value_or(infinity);
    const int lacking = std::max(own_calls - static_cast<int>(own.count()), 0);
    if (lacking > 0) {
      finding_.unseen += lacking - static_cast<Index>(std::erase(finding_.wanted, candidate_));
      finding_.wanted.insert(finding_.wanted.begin(), lacking, candidate_);
    }
    if (finding_.loss.lower > target) {
      status_ = Status::refuted;
    } else if (records.given_up(own)) {
      status_ = Status::set_aside;
    } else if (!finding_.wanted.empty()) {
      status_ = Status::sampling;
    } else {
      status_ = bound_ <= target ? Status::passed : Status::set_aside;
    }
  }

  Profile candidate_;
  Terms terms_;
  Status status_ = Status::sampling;
  Finding finding_;
  double bound_ = infinity;
  int sharpened_ = 0;
};

}  // namespace arise::detail
