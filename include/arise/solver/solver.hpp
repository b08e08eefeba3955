#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/rules/arise_rule.hpp>
#include <arise/rules/rule.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/result.hpp>

namespace arise {

using DefaultRule = AriseRule;

/// The search as ask and tell. Its state depends only on the seed and on the asks and tells so far.
///
///     Solver solver{space, options};
///     while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
///     Result result = solver.result();
template <Rule R = DefaultRule, KernelChoice K = DefaultKernel>
class Solver {
 public:
  explicit Solver(const ProfileSpace& space, Options options = {}, R rule = {},
                  const K& kernel = {})
      : options_{std::move(options)},
        rule_{std::move(rule)},
        posterior_{space, rules::prepare(rule_, space, options_.model), kernel, options_.seed} {
    options_.validate();
    const double usual = std::min(space.size(), std::max(10.0, 2.0 * space.dimension()));
    design_ = initial_design(space, options_.initial.value_or(static_cast<int>(usual)), stream(0));
  }

  std::optional<Query> ask() {
    if (interrupted_ || asked_ >= options_.budget) return std::nullopt;
    Query query{.id = asked_,
                .seed = static_cast<std::uint32_t>(stream(1).stream(asked_)() >> 33U)};
    if (asked_ < std::ssize(design_)) {
      query.profile = design_[asked_];
    } else {
      posterior_.fit_if_due();
      Random random = stream(2).stream(asked_);
      query.profile = rule_.next({posterior_, asked_}, random);
    }
    pending_.emplace(asked_++, query);
    return query;
  }

  void tell(int id, const Outcome& outcome) {
    const auto found = pending_.find(id);
    detail::require(found != pending_.end(), "query ", id, " is not pending");
    Outcome seen = outcome;
    if (options_.minimise) seen.utilities *= -1;
    if (options_.noise && seen.variances.size() == 0) {
      seen.variances.setConstant(seen.utilities.size(), *options_.noise * *options_.noise);
    }
    posterior_.add(found->second.profile, seen);
    const Query query = found->second;
    pending_.erase(found);
    ++told_;
    if (options_.observer) {
      interrupted_ |=
          options_.observer({query, outcome, told_, [this] { return result(); }}) == Next::stop;
    }
  }

  [[nodiscard]] Result result() const {
    Result out{.evaluations = told_};
    if (interrupted_) out.stop = Stop::interrupted;
    if (told_ >= options_.budget) out.stop = Stop::budget_spent;
    if (told_ == 0) return out;
    Posterior fitted = posterior_;
    fitted.fit();
    Answer answer = rules::answer(rule_, {fitted, asked_});
    const std::vector<Gains> at = gains(fitted, answer.profile);
    out.profile = std::move(answer.profile);
    out.region = answer.region;
    out.model_loss = {paired_bound(at, -3), paired_bound(at, 3)};
    return out;
  }

 private:
  [[nodiscard]] Random stream(std::uint64_t purpose) const {
    return Random{options_.seed}.stream(purpose);
  }

  Options options_;
  R rule_;
  Posterior posterior_;
  std::vector<Profile> design_;
  std::map<int, Query> pending_;
  int asked_ = 0;
  int told_ = 0;
  bool interrupted_ = false;
};

}  // namespace arise
