#pragma once

#include <cstdint>

#include <arise/core/random.hpp>
#include <arise/run/query.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>

// The calls that sample what an answer pays.
namespace arise::detail {

/// An answer that is compared with others gets at least this many samples. An outcome that comes
/// one time in twenty is then all but sure to be among them.
inline constexpr int usual_samples = 100;

/// The k-th seed for measuring. No search or check draws from these, and they do not depend on a
/// run's parameters, so the values of a sweep share them.
inline Seed measuring_seed(std::uint64_t run_seed, int k) {
  return draw_seed(Random{run_seed}.stream(measuring_stream).stream(k));
}

/// The profile that the mixtures `p` play on this seed, whatever a simulator draws from it.
inline Profile played_on(const Crowd& crowd, const Eigen::VectorXd& p, Seed seed) {
  Random random = Random{seed}.stream(measuring_stream);
  return crowd.draw(p, random);
}

inline Profile played_on(const ProfileSpace& space, const MixedProfile& x, Seed seed) {
  if (x.is_pure()) return x.likeliest();
  const Crowd crowd{space};
  return played_on(crowd, crowd.stacked(x.strategies()), seed);
}

}  // namespace arise::detail
