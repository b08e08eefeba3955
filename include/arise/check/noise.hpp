#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <arise/check/verdict.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// What the user has said about the simulator.
struct Statements {
  std::optional<double> noise{};
  /// In utilities, not costs.
  std::optional<Interval> range{};
  bool skip_failing_seeds = false;
};

/// Whether repeats scatter more than the stated variances could make them once in 10⁵ times, by the
/// Chernoff bound on the tail of χ².
inline bool contradicts_stated_noise(const SampleLog& log) {
  for (Index i = 0; i < log.players(); ++i) {
    const SampleLog::Scatter& misfit = log.misfit(i);
    const double ratio = misfit.sum / std::max(misfit.freedom, 1.0);
    if (ratio > 1 && misfit.freedom * (1 + std::log(ratio) - ratio) / 2 < std::log(1e-5))
      return true;
  }
  return false;
}

/// The first that applies. A statement that the samples contradict counts for nothing.
inline Assumption assumption(const SampleLog& log, const Statements& stated) {
  const bool believed = (stated.noise || (log.successes() > 0 && log.all_state_variances())) &&
                        !contradicts_stated_noise(log);
  if (believed && stated.noise == 0.0) return Assumption::exact;
  if (stated.range) return Assumption::range;
  return believed ? Assumption::stated_noise : Assumption::no_rare_jump;
}

/// There have been repeats, and none differed.
inline bool repeats_are_equal(const SampleLog& log) {
  for (Index i = 0; i < log.players(); ++i) {
    const SampleLog::Scatter& repeats = log.repeats(i);
    if (repeats.freedom == 0 || std::sqrt(repeats.sum / repeats.freedom) > log.rounding())
      return false;
  }
  return true;
}

/// What the run has shown of the noise at each profile. It lasts only while the log stands still.
class Noise {
 public:
  /// The pooled variance counts as this many repeats at each profile.
  static constexpr double pooled_weight = 12;
  /// In the pooled variance, the model and each profile count as at most this many repeats.
  static constexpr double most_weight = 4;

  /// Past this many players, a role's first stands for the others.
  static constexpr Index few_players = 16;

  Noise(const SampleLog& log, const Posterior& posterior, const Statements& stated)
      : log_{log},
        space_{posterior.space()},
        assumption_{detail::assumption(log, stated)},
        pooled_(log.players()),
        jumps_(log.players()) {
    for (Index i = 0; i < log.players(); ++i) {
      const Index first = space_.first_of_role(i);
      if (assumption_ != Assumption::exact)
        pooled_[i] = first < i && i >= few_players ? pooled_[first] : pool(posterior, i);
      if (space_.first_of_role(i) == i) find_jumps(i);
    }
  }

  /// Drawn profiles add to the noise, so that only a stated range still holds.
  void allow_for_draws(const Statements& stated) {
    assumption_ = stated.range ? Assumption::range : Assumption::no_rare_jump;
  }

  [[nodiscard]] Assumption assumption() const { return assumption_; }
  [[nodiscard]] double rounding() const { return log_.rounding(); }
  [[nodiscard]] double variance(Index player) const { return pooled_[player]; }

  [[nodiscard]] double variance(const Profile& x, Index player) const {
    const Record& record = log_.at(x);
    if (!record.works() || assumption_ == Assumption::stated_noise) return pooled_[player];
    const Sample own = log_.payoffs(record, player).sample;
    return (own.scatter + pooled_weight * pooled_[player]) / (own.count - 1 + pooled_weight);
  }

  /// The widest jump that could reach `player` at `x`: one seen with that action anywhere, or with
  /// any two actions.
  [[nodiscard]] double jump(const Profile& x, Index player) const {
    const Jumps& seen = jumps_[space_.first_of_role(player)];
    const auto with_action = seen.by_action.find(x.index(player));
    return std::max({seen.with_two_actions,
                     with_action != seen.by_action.end() ? with_action->second : 0,
                     departure(log_.at(x), player)});
  }

 private:
  struct Jumps {
    std::map<Index, double> by_action{};
    double with_two_actions = 0;
  };

  [[nodiscard]] double departure(const Record& record, Index player) const {
    if (!record.works()) return 0;
    const Payoffs own = log_.payoffs(record, player);
    return std::max(own.extremes.upper - own.sample.mean, own.sample.mean - own.extremes.lower);
  }

  /// The harmonic mean of stated variances, since bets weigh each call. Otherwise the geometric
  /// mean of the model's figure and each profile's own, which one loud profile hardly moves.
  [[nodiscard]] double pool(const Posterior& posterior, Index player) const {
    const double least = rounding() * rounding();
    const double modelled = posterior.noise_variance(player);
    double precision = 0;
    double weights = most_weight;
    double logarithms = weights * std::log(modelled);
    for (const auto& [x, record] : log_.records()) {
      if (!record.works()) continue;
      const Payoffs own = log_.payoffs(record, player);
      precision += own.precision / log_.successes();
      const double freedom = own.sample.count - 1;
      if (freedom == 0 || own.sample.scatter <= least) continue;
      // The logarithm of a sample variance is too low by about 1 / freedom.
      const double weight = std::min(freedom, most_weight);
      logarithms += weight * (std::log(own.sample.scatter / freedom) + 1 / freedom);
      weights += weight;
    }
    if (assumption_ == Assumption::stated_noise && precision > 0) return 1 / precision;
    return std::exp(logarithms / weights);
  }

  void find_jumps(Index first) {
    Jumps& seen = jumps_[first];
    std::vector<double> widths{0, 0};
    for (const auto& [x, record] : log_.records()) {
      for (Index i = first; i < space_.players() && record.results.size() > 1; ++i) {
        if (space_.first_of_role(i) != first) continue;
        double& widest =
            x.index(i) == Profile::no_index ? widths.emplace_back() : seen.by_action[x.index(i)];
        widest = std::max(widest, departure(record, i));
      }
    }
    for (const auto& [action, widest] : seen.by_action) widths.push_back(widest);
    std::nth_element(widths.begin(), widths.end() - 2, widths.end());
    seen.with_two_actions = widths.end()[-2];
  }

  const SampleLog& log_;
  const ProfileSpace& space_;
  Assumption assumption_;
  std::vector<double> pooled_;
  std::vector<Jumps> jumps_;
};

}  // namespace arise::detail
