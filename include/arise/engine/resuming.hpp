#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/engine/engine.hpp>

// The members of `Engine` that record its state and take it up again.
namespace arise::detail {

inline void Engine::restore(Past past) {
  require(asked() == 0, "a solver can only be restored before it has asked anything");
  if (past.next_id == 0) return;
  for (const Call& call : past.ended) {
    space().require_member(call.query.profile);
    if (call.outcome) call.outcome->validate(space().players());
    if (call.outcome) options_.require_in_range(call.outcome->utilities);
  }
  for (Query& query : past.pending) query.parameters = options_.parameters;
  past.replay(log_, options_);
  withdrawn_ids_ = past.withdrawn_ids();
  withdrawn_ = std::move(past.withdrawn);
  verdicts_ = {};
  verdicts_.all = std::move(past.verdicts);
  study_ = statements_of(past.study);
  unused_ = std::move(past.state);
  if (past.salt != 0) random_ = random_.stream(past.salt);
  // A requested check's budget is for further calls, and a search's default leaves those out.
  int others = request_ ? asked() : 0;
  if (!request_ && has_default_budget_) others = verdicts_.requested_calls();
  options_.budget += std::min(others, std::numeric_limits<int>::max() - options_.budget);

  checker_ = {};
  restart();
  next_look_ = 0;
  restore_model();
  std::optional<Tape> tape = log_.successes() > 0 ? take_part(progress_part()) : std::nullopt;
  const bool is_current = tape && record_progress(*tape);

  review_verdicts();
  if (!is_current || followed_ != verdicts_.in_use) advance();
}

inline State Engine::state() {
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

inline std::string Engine::model_part() const {
  const ModelOptions& model = prior_.options();
  std::vector<double> numbers{static_cast<double>(model.fitting), model.standardise ? 1.0 : 0.0,
                              model.shared_seeds ? 1.0 : 0.0, model.robust ? 1.0 : 0.0};
  numbers.insert(numbers.end(), withdrawn_ids_.begin(), withdrawn_ids_.end());
  for (const Hyperparameter& each : prior_.process(0).prior().hyperparameters())
    numbers.push_back(each.value);
  return part_name("model", stream_of(units_digest_, numbers));
}

inline std::string Engine::progress_part() const {
  Random digest = digest_of_terms(units_digest_, options_, kind());
  if (!request_) return part_name(form_->name(), digest);
  digest = stream_of(digest, {options_.target().value_or(-1), options_.best_bound ? 1.0 : 0.0});
  for (const Eigen::VectorXd& each : request_->candidate.strategies()) digest = digest.stream(each);
  return part_name("check", request_->candidate.likeliest().stream(digest));
}

inline std::optional<Tape> Engine::take_part(const std::string& name) {
  auto part = unused_.extract(name);
  return part ? std::optional{Tape{space(), std::move(part.mapped())}} : std::nullopt;
}

inline void Engine::restore_model() {
  const Index logged = std::ssize(log_.calls());
  std::optional<Tape> tape = take_part(model_part());
  if (tape) (*tape)(heard_, ignores_variances_);
  if (!tape || heard_ > logged) {
    tape.reset();
    heard_ = needs_no_model() ? 0 : logged;
    ignores_variances_ = log_.doubts_variances();
  }
  posterior_ = Posterior{prior_};
  fitted_.reset();
  const std::vector<Evaluation> samples = news(posterior_, 0, heard_);
  tape ? posterior_.record(*tape, samples) : posterior_.load(samples);
}

/// A bet holds for every allowance, so a search's samples outlast a change of target.
inline void Engine::retarget() {
  checker_.is_out_of_reach = false;
  if (checker_.check && !checker_.check->terms.concludes) {
    checker_.brief->terms.epsilon = checker_.check->terms.epsilon = options_.target();
    checker_.brief->terms.best_bound = checker_.check->terms.best_bound = options_.best_bound;
    // Stakes that were set for a far wider target are too small for this one.
    if (terms().unit >= checker_.check->terms.unit / 2) return;
    if (std::optional<Verdict> latest = verdict()) keep_bound(std::move(*latest));
  }
  restart();
}

inline bool Engine::record_progress(Tape& tape) {
  const std::vector<int> withdrawn =
      tape.echo(std::vector(withdrawn_ids_.begin(), withdrawn_ids_.end()));
  tape(followed_, phase_, next_look_, bounded_at_, has_examined_);
  const std::size_t logged = tape.echo(log_.calls().size());
  tape(search_);
  tape.new_row();
  tape(scouting_);
  tape.new_row();
  tape(planned_);
  tape.new_row();
  checker_.record(tape, findings());
  tape.new_row();
  const std::pair aim{std::pair{options_.target(), options_.best_bound}, options_.equilibria};
  const bool has_new_aim = tape.echo(aim) != aim && !request_;
  if (has_new_aim) retarget();
  if (std::equal(withdrawn.begin(), withdrawn.end(), withdrawn_ids_.begin(), withdrawn_ids_.end()))
    return !has_new_aim && logged == log_.calls().size();
  for (const Query& query : withdrawn_) {
    if (std::binary_search(withdrawn.begin(), withdrawn.end(), query.id)) continue;
    checker_.withdraw(query);
    // A search's last word on a whole table rests on every call.
    if (checker_.check && checker_.check->terms.concludes) checker_.close();
  }
  if (!checker_.brief) restart();
  return false;
}

}  // namespace arise::detail
