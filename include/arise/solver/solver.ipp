#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/engine/asking.hpp>
#include <arise/engine/checking.hpp>
#include <arise/engine/mixed_form.hpp>
#include <arise/engine/nominating.hpp>
#include <arise/engine/phases.hpp>
#include <arise/engine/pure_form.hpp>
#include <arise/engine/reporting.hpp>
#include <arise/engine/resuming.hpp>
#include <arise/engine/worth.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

ARISE_DECL const detail::Form& detail::pure_form() {
  static const PureForm form;
  return form;
}

ARISE_DECL const detail::Form& detail::mixed_form() {
  static const MixedForm form;
  return form;
}

ARISE_DECL AnySolver::AnySolver(const ProfileSpace& space, const Options& options,
                                const AnyRule& rule, const KernelOrDefault& kernel)
    : AnySolver{space, options, rule, rule.mixes() ? detail::mixed_form() : detail::pure_form(),
                kernel} {}
ARISE_DECL AnySolver::AnySolver(const ProfileSpace& space, const Options& options, AnyRule rule,
                                const detail::Form& form, const KernelOrDefault& kernel)
    : engine_{std::make_unique<detail::Engine>(space, options, std::move(rule), form, kernel)} {}
ARISE_DECL AnySolver::AnySolver(const AnySolver& other)
    : engine_{std::make_unique<detail::Engine>(*other.engine_)} {}
ARISE_DECL AnySolver::AnySolver(AnySolver&& other) noexcept = default;
ARISE_DECL AnySolver::~AnySolver() = default;

ARISE_DECL AnySolver& AnySolver::operator=(AnySolver other) noexcept {
  std::swap(engine_, other.engine_);
  return *this;
}

ARISE_DECL const ProfileSpace& AnySolver::space() const { return engine_->space(); }
ARISE_DECL const Options& AnySolver::options() const { return engine_->options(); }
ARISE_DECL std::vector<Query> AnySolver::pending() const {
  return engine_->log().ledger().pending();
}
ARISE_DECL const std::vector<Call>& AnySolver::calls() const { return engine_->log().calls(); }
ARISE_DECL void AnySolver::observe(Observer observer) { engine_->observe(std::move(observer)); }
ARISE_DECL void AnySolver::resume() { engine_->resume(); }
ARISE_DECL void AnySolver::set_budget(int calls) { engine_->set_budget(calls); }
ARISE_DECL void AnySolver::propose(const MixedProfile& x) { engine_->propose(x); }
ARISE_DECL Samples AnySolver::samples(const MixedProfile& x) const { return engine_->samples(x); }
ARISE_DECL Outcomes AnySolver::outcomes(const MixedProfile& x) const {
  return engine_->outcomes(x);
}
ARISE_DECL std::optional<Query> AnySolver::ask() { return engine_->ask(); }
ARISE_DECL void AnySolver::tell_infeasible(int id) { engine_->tell(id, Reply::infeasible()); }
ARISE_DECL void AnySolver::restore(Past past) { engine_->restore(std::move(past)); }
ARISE_DECL State AnySolver::state() { return engine_->state(); }
ARISE_DECL void AnySolver::audit(const MixedProfile& x, int calls) { engine_->audit(x, calls); }
ARISE_DECL Stop AnySolver::stop() const { return engine_->stop(); }
ARISE_DECL Result AnySolver::result() const { return engine_->result(); }

ARISE_DECL Query AnySolver::ask_for(const Profile& x, std::optional<Seed> seed) {
  return engine_->ask_for(x, seed);
}

ARISE_DECL void AnySolver::tell(int id, const Outcome& outcome) {
  outcome.validate_sizes(space().players());
  engine_->tell(id, Reply::of(outcome));
}

ARISE_DECL void AnySolver::fail(int id, const std::string& message) {
  engine_->tell(id, Reply::failure(message));
}

ARISE_DECL const std::vector<detail::KeptVerdict>& AnySolver::verdicts() const {
  return engine_->verdicts();
}

ARISE_DECL void AnySolver::verify(const MixedProfile& x, double epsilon, int calls,
                                  const Verification& verification) {
  engine_->verify(x, epsilon, calls, verification);
}

ARISE_DECL Posterior AnySolver::posterior() const {
  Posterior copy = engine_->fitted();
  if (options().minimise) copy.negate();
  return copy;
}

ARISE_DECL std::vector<Gain> AnySolver::gains(const MixedProfile& x) const {
  return engine_->gains(x);
}

}  // namespace arise
