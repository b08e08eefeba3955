#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/solver/records.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>

// The one procedure behind audits and verifications: judge a candidate on raw samples alone.
namespace arise::detail {

/// One player's gain from one deviation, as a weighted sum of their utilities.
struct Contrast {
  Index player;
  /// Where the deviation leads from the likeliest profile.
  Profile moved;
  /// How many players' gains it stands for. The terms' weights include this.
  double voices;
  std::vector<Term> terms;
};

/// Around a player's mean at one profile: what a pass must allow for, and what a rejection must.
struct Margins {
  double passing;
  double rejecting;
};

/// How much doubt the samples are given.
struct Standard {
  std::function<Margins(const Record&, Index)> margins;
  /// Margins add as independent errors do, rather than as worst cases.
  bool in_quadrature = false;
  /// The fewest calls that a rejection may rest on.
  double rejection_calls = 1;
  /// A close call that this many repeats do not settle is left undecided.
  double most_repeats = infinity;

  [[nodiscard]] double add(double a, double b) const {
    return in_quadrature ? std::sqrt(a * a + b * b) : a + b;
  }
};

/// What the samples say about one contrast.
struct Reading {
  const Contrast* contrast = nullptr;
  double gain = 0;
  double margin = 0;
  double rejecting_margin = 0;
  /// At any of its profiles. A call counts for more at one that weighs less than the heaviest.
  double fewest_calls = infinity;

  [[nodiscard]] double upper() const { return gain + margin; }
};

struct Finding {
  /// From the deviations that have been simulated.
  Interval loss{0, 0};
  /// The calls that would help, most urgent first.
  std::vector<Profile> wanted{};
  /// How many of them have never been simulated.
  Index unseen = 0;
  /// How many contrasts rest on a profile that could not be simulated.
  Index unreachable = 0;
  /// How many have samples.
  double readings = 0;
  /// The deviation that is most surely profitable, if one is.
  std::optional<Contrast> witness{};
  double witness_gain = 0;
};

class Examination {
 public:
  /// `contrasts` are in the order that they should first be simulated.
  Examination(const Records& records, const std::vector<Contrast>& contrasts, Standard standard)
      : records_{records}, standard_{std::move(standard)} {
    for (const Contrast& contrast : contrasts) read(contrast);
  }

  /// Nothing is wanted once the loss is shown to be within `epsilon` or above it, or when more
  /// repeats would not help. Without a target, the leading deviations get all their repeats.
  [[nodiscard]] Finding judge(std::optional<double> epsilon) const {
    Finding finding{.unreachable = unreachable_, .readings = static_cast<double>(readings_.size())};
    finding.loss.upper = upper_figure();
    add_lower_figure(finding);
    if (epsilon && finding.loss.lower > *epsilon) return finding;

    // A deviation that looks like a spoiler is repeated first: it may save all the other calls.
    for (const auto& [player, top] : tops_) {
      if (epsilon && top.gain - top.margin > *epsilon &&
          top.fewest_calls < standard_.rejection_calls) {
        finding.wanted = repeats({top});
      }
    }
    finding.unseen = std::ssize(unseen_);
    finding.wanted.insert(finding.wanted.end(), unseen_.begin(), unseen_.end());
    if (unseen_.empty() && finding.wanted.empty() && finding.loss.upper > epsilon.value_or(0)) {
      finding.wanted = repeats(doubtful(epsilon.value_or(finding.loss.upper)));
    }
    return finding;
  }

 private:
  void read(const Contrast& contrast) {
    Reading reading{&contrast};
    double heaviest = 0;
    for (const Term& term : contrast.terms) heaviest = std::max(heaviest, std::abs(term.weight));
    for (const Term& term : contrast.terms) {
      const Record& record = records_.at(term.profile);
      reading.fewest_calls =
          std::min(reading.fewest_calls, record.count() * (heaviest / std::abs(term.weight)));
      if (record.count() > 0) {
        reading.gain += term.weight * record.utilities[contrast.player].mean;
        const Margins margins = margins_of(term, record, contrast.player);
        reading.margin = standard_.add(reading.margin, margins.passing);
        reading.rejecting_margin = standard_.add(reading.rejecting_margin, margins.rejecting);
      } else if (records_.given_up(record)) {
        ++unreachable_;
      } else if (listed_.insert(term.profile).second) {
        unseen_.push_back(term.profile);
      }
    }
    if (reading.fewest_calls == 0) return;
    readings_.push_back(reading);
    if (reading.upper() <= 0) return;
    Reading& top = tops_[contrast.player];
    if (reading.upper() > top.upper()) top = reading;
  }

  [[nodiscard]] Margins margins_of(const Term& term, const Record& record, Index player) const {
    const Margins plain = standard_.margins(record, player);
    return {std::abs(term.weight) * plain.passing, std::abs(term.weight) * plain.rejecting};
  }

  /// The players' leading gains and their joint margin. A gain below zero counts only if it adds
  /// more margin than it takes away, since that player may as well stay.
  [[nodiscard]] double upper_figure() const {
    Reading total;
    for (const bool profitable : {true, false}) {
      for (const auto& [player, top] : tops_) {
        const Reading with{nullptr, total.gain + top.gain, standard_.add(total.margin, top.margin)};
        if ((top.gain > 0) == profitable && with.upper() > total.upper()) total = with;
      }
    }
    return total.upper();
  }

  void add_lower_figure(Finding& finding) const {
    std::map<Index, double> surest;
    double greatest = 0;
    for (const Reading& reading : readings_) {
      if (reading.fewest_calls < standard_.rejection_calls) continue;
      const double sure = reading.gain - reading.rejecting_margin;
      double& kept = surest[reading.contrast->player];
      kept = std::max(kept, sure);
      if (sure <= greatest) continue;
      greatest = sure;
      finding.witness = *reading.contrast;
      finding.witness_gain = reading.gain / reading.contrast->voices;
    }
    for (const auto& [player, sure] : surest) finding.loss.lower += sure;
  }

  /// Each player's leading gain, and those others that exceed an even share of the target.
  [[nodiscard]] std::vector<Reading> doubtful(double epsilon) const {
    std::vector<Reading> found;
    for (const Reading& reading : readings_) {
      if (is_top(reading) || reading.upper() * static_cast<double>(tops_.size()) > epsilon) {
        found.push_back(reading);
      }
    }
    return found;
  }

  [[nodiscard]] bool is_top(const Reading& reading) const {
    const auto top = tops_.find(reading.contrast->player);
    return top != tops_.end() && top->second.contrast == reading.contrast;
  }

  /// The profiles behind `readings`, by how much one more call narrows them. A profile that many
  /// share, as the candidate itself is, earns more calls. Empty if no leading gain can be helped.
  [[nodiscard]] std::vector<Profile> repeats(const std::vector<Reading>& readings) const {
    std::map<Profile, double> worth;
    bool helps = false;
    for (const Reading& reading : readings) {
      const bool leading = is_top(reading);
      if (leading && reading.fewest_calls >= standard_.most_repeats) continue;
      for (const Term& term : reading.contrast->terms) {
        const Record& record = records_.at(term.profile);
        const double margin = margins_of(term, record, reading.contrast->player).passing;
        if (margin == 0 || records_.given_up(record)) continue;
        const double narrowing = standard_.in_quadrature ? margin * margin : margin;
        worth[term.profile] += (leading ? 1.0 : 0.1) * narrowing / (record.count() + 1);
        helps = helps || leading;
      }
    }
    if (!helps) return {};
    std::vector<Profile> profiles;
    Eigen::ArrayXd rank(std::ssize(worth));
    for (const auto& [x, value] : worth) {
      rank[std::ssize(profiles)] = -value;
      profiles.push_back(x);
    }
    std::vector<Profile> ordered;
    for (const Index k : least(rank, rank.size())) ordered.push_back(std::move(profiles[k]));
    return ordered;
  }

  const Records& records_;
  Standard standard_;
  std::vector<Reading> readings_;
  /// Each player's reading of greatest upper figure, if that is above zero.
  std::map<Index, Reading> tops_;
  std::vector<Profile> unseen_;
  std::set<Profile> listed_;
  Index unreachable_ = 0;
};

}  // namespace arise::detail
