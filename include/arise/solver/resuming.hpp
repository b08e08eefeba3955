#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that record its state and take it up again.
namespace arise {

template <Rule R>
void Solver<R>::restore(Past past) {
  detail::require(asked() == 0, "a solver can only be restored before it has asked anything");
  if (past.next_id == 0) return;
  detail::SampleLog log = log_;
  for (const Call& call : past.ended) {
    space().require_member(call.query.profile);
    const int id = log.ask(call.query).id;
    call.outcome ? log.tell(id, as_utilities(*call.outcome)) : log.fail(id, call.error);
  }
  for (const Query& query : past.pending) log.ask(query);
  log.skip_to(past.next_id);
  log_ = std::move(log);
  withdrawn_ = std::move(past.withdrawn);
  unused_ = std::move(past.state);
  if (past.salt != 0) random_ = random_.stream(past.salt);
  if (commission_)
    options_.budget += std::min(asked(), std::numeric_limits<int>::max() - options_.budget);

  checker_ = {};
  start_over();
  next_look_ = 0;
  restore_model();
  std::optional<Tape> tape = log_.successes() > 0 ? take_part(progress_part()) : std::nullopt;
  const bool is_current = tape && record_progress(*tape);
  if (!is_current) advance();
}

template <Rule R>
State Solver<R>::state() {
  Tape model{space()};
  model(heard_, ignores_variances_);
  posterior_.record(model);
  Tape progress{space()};
  record_progress(progress);
  State parts;
  parts[model_part()] = std::move(model).rows();
  parts[progress_part()] = std::move(progress).rows();
  return parts;
}

template <Rule R>
std::string Solver<R>::model_part() const {
  const ModelOptions& model = prior_.options();
  std::vector<double> numbers{static_cast<double>(model.fitting), model.standardise ? 1.0 : 0.0,
                              model.shared_seeds ? 1.0 : 0.0, model.robust ? 1.0 : 0.0,
                              static_cast<double>(withdrawn_.size())};
  for (const Hyperparameter& each : prior_.process(0).prior().hyperparameters())
    numbers.push_back(each.value);
  return detail::part_name("model", detail::stream_of(units_digest_, numbers));
}

template <Rule R>
std::string Solver<R>::progress_part() const {
  Random digest = detail::digest_of_terms(units_digest_, options_,
                                          commission_ ? commission_->kind : options_.terms().kind);
  if (!commission_) return detail::part_name(search_.mixes() ? "mixed" : "search", digest);
  digest =
      detail::stream_of(digest, {options_.target().value_or(-1), options_.best_bound ? 1.0 : 0.0});
  for (const Eigen::VectorXd& each : commission_->candidate.strategies())
    digest = digest.stream(each);
  return detail::part_name("check", commission_->candidate.likeliest().stream(digest));
}

template <Rule R>
std::optional<Tape> Solver<R>::take_part(const std::string& name) {
  auto part = unused_.extract(name);
  return part ? std::optional{Tape{space(), std::move(part.mapped())}} : std::nullopt;
}

template <Rule R>
void Solver<R>::restore_model() {
  const Index logged = std::ssize(log_.calls());
  std::optional<Tape> tape = take_part(model_part());
  if (tape) (*tape)(heard_, ignores_variances_);
  if (!tape || heard_ > logged) {
    tape.reset();
    heard_ = logged;
    ignores_variances_ = log_.doubts_variances();
  }
  posterior_ = prior_;
  const std::vector<Evaluation> samples = news(posterior_, 0, heard_);
  tape ? posterior_.record(*tape, samples) : posterior_.load(samples);
}

/// A bet holds for every allowance, so a search's samples and bounds outlast a change of target.
template <Rule R>
void Solver<R>::retarget() {
  using detail::Standing;
  checker_.is_out_of_reach = false;
  // Stakes that were set for a far wider target are too small for this one.
  const bool is_unfit = checker_.check && (checker_.check->terms.is_requested ||
                                           terms().unit < checker_.check->terms.unit / 2);
  if (is_unfit) keep_bound(verdict().value_or(detail::Verdict{}));
  if (is_unfit || checker_.table) checker_.close();
  if (checker_.check) {
    checker_.brief->terms.epsilon = checker_.check->terms.epsilon = options_.target();
    checker_.brief->terms.best_bound = checker_.check->terms.best_bound = options_.best_bound;
  }
  const auto meets = [&](const detail::Verdict& each) {
    return each.standing == Standing::passed &&
           each.bound(options_.regret.has_value()) <= acceptable();
  };
  std::erase_if(checker_.passed, std::not_fn(meets));
  if (std::optional<detail::Verdict> last = std::exchange(checker_.last, std::nullopt))
    keep_bound(std::move(*last));
  if (checker_.fallback && meets(*checker_.fallback) && !options_.equilibria && options_.target())
    end_check(*std::exchange(checker_.fallback, std::nullopt));
}

template <Rule R>
bool Solver<R>::record_progress(Tape& tape) {
  const std::size_t withdrawn = tape.echo(withdrawn_.size());
  tape(phase_, next_look_, bounded_at_);
  const std::size_t logged = tape.echo(log_.calls().size());
  tape(search_);
  tape.new_row();
  tape(scouting_);
  tape.new_row();
  tape(errands_);
  tape.new_row();
  checker_.record(tape, findings());
  tape.new_row();
  const std::pair aim{options_.target(), options_.best_bound};
  const bool has_new_aim = tape.echo(aim) != aim;
  if (has_new_aim) retarget();
  if (withdrawn == withdrawn_.size() && !has_new_aim) return logged == log_.calls().size();
  // A search's last word on a whole table rests on every call.
  if (!commission_ && checker_.check && checker_.check->terms.is_requested) checker_.close();
  if (!commission_ && checker_.last && checker_.last->check.requested) checker_.last.reset();
  for (std::size_t k = withdrawn; k < withdrawn_.size(); ++k) checker_.withdraw(withdrawn_[k]);
  if (!checker_.brief && !checker_.last &&
      std::ssize(checker_.passed) < options_.equilibria.value_or(1))
    start_over();
  return false;
}

}  // namespace arise
