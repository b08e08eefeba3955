#include "support/engine.hpp"

#include <arise/rules/named_rule.hpp>
#include <arise/solver/solve.hpp>

namespace examples {

using namespace arise;

std::vector<std::string> rule_names() { return {NamedRule::names.begin(), NamedRule::names.end()}; }

struct Engine::Solver : arise::Solver<NamedRule> {
  using arise::Solver<NamedRule>::Solver;
};

Engine::Engine(const ProfileSpace& space, const Options& options, std::string_view rule)
    : solver_{std::make_unique<Solver>(space, options, NamedRule{rule})} {}

Engine::~Engine() = default;

const ProfileSpace& Engine::space() const { return solver_->space(); }
const Options& Engine::options() const { return solver_->options(); }
std::vector<Query> Engine::pending() const { return solver_->pending(); }
Stop Engine::stop() const { return solver_->stop(); }
Result Engine::result() const { return solver_->result(); }
void Engine::resume() { solver_->resume(); }
void Engine::observe(Observer observer) { solver_->observe(std::move(observer)); }
std::optional<Query> Engine::ask() { return solver_->ask(); }
Query Engine::ask_for(const Profile& x) { return solver_->ask_for(x); }
void Engine::tell(int id, const Outcome& outcome) { solver_->tell(id, outcome); }
void Engine::fail(int id, const std::string& message) { solver_->fail(id, message); }
void Engine::audit(const MixedProfile& x, int calls) { solver_->audit(x, calls); }
Result Engine::run(const FormulaGame& game) { return arise::run(*solver_, simulator_of(game)); }

void Engine::verify(const MixedProfile& x, double epsilon, int calls,
                    const Verification& verification) {
  solver_->verify(x, epsilon, calls, verification);
}

Surfaces Engine::surfaces() const {
  const Posterior posterior = solver_->posterior();
  const std::vector<Bounds> utilities = utility_bounds(posterior, AriseOptions{}.beta);
  const Bounds loss = loss_bounds(posterior.grid(), utilities);
  return {loss.lower, loss.upper,
          acquisition(posterior.grid(), utilities, region_of_interest(loss).members)};
}

std::vector<GainCurve> Engine::gains(const MixedProfile& x) const {
  std::vector<GainCurve> curves;
  for (const Gains& player : arise::gains(solver_->posterior(), x)) {
    GainCurve& curve = curves.emplace_back(GainCurve{{}, player.mean, player.deviation});
    for (Index a = 0; a < player.line.size(); ++a)
      curve.deviations.push_back(player.line.profile(a));
  }
  return curves;
}

}  // namespace examples
