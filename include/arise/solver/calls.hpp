#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <arise/games/outcome.hpp>
#include <arise/run/call.hpp>
#include <arise/run/query.hpp>

namespace arise::detail {

inline Ending make_call(const std::function<Outcome(const Query&)>& simulator, const Query& query) {
  try {
    return {query.id, Reply{Reply::Status::done, simulator(query)}};
  } catch (const Cancelled&) {
    return {query.id};
  } catch (const Infeasible&) {
    return {query.id, Reply::infeasible()};
  } catch (const std::exception& error) {
    return {query.id, Reply::failure(error.what())};
  } catch (...) {
    return {query.id, Reply::failure("the simulator threw something that is not a std::exception")};
  }
}

/// Makes calls on a thread each, or on the caller's own thread when there is one job.
class Calls {
 public:
  /// `on_end` runs on the call's thread, and must not throw.
  Calls(std::function<Outcome(const Query&)> simulator, std::function<void(const Ending&)> on_end,
        int jobs)
      : simulator_{std::move(simulator)}, on_end_{std::move(on_end)}, jobs_{jobs} {}
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() {
    for (auto& [id, thread] : threads_) thread.join();
  }

  [[nodiscard]] bool has_room() const { return running_ < jobs_; }
  [[nodiscard]] bool is_idle() const { return running_ == 0; }

  void start(const Query& query) {
    if (jobs_ == 1) {
      make(query);
    } else {
      threads_.emplace(query.id, [this, query] { make(query); });
    }
    ++running_;
  }

  /// The next call to end.
  Ending wait() {
    std::unique_lock lock{mutex_};
    one_ended_.wait(lock, [&] { return !ended_.empty(); });
    Ending call = std::move(ended_.front());
    ended_.pop_front();
    lock.unlock();
    --running_;
    if (auto thread = threads_.extract(call.id)) thread.mapped().join();
    return call;
  }

  [[nodiscard]] bool has_ended() {
    const std::scoped_lock lock{mutex_};
    return !ended_.empty();
  }

 private:
  void make(const Query& query) {
    Ending call = make_call(simulator_, query);
    on_end_(call);
    const std::scoped_lock lock{mutex_};
    ended_.push_back(std::move(call));
    one_ended_.notify_one();
  }

  std::function<Outcome(const Query&)> simulator_;
  std::function<void(const Ending&)> on_end_;
  int jobs_;
  int running_ = 0;
  std::map<int, std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::deque<Ending> ended_;
};

}  // namespace arise::detail
