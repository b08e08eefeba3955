// The engine, compiled once. Build this file, and define ARISE_COMPILED in every other.

#ifndef ARISE_COMPILED
#define ARISE_COMPILED
#endif

#include <arise/games/exact_loss.ipp>
#include <arise/model/learning.ipp>
#include <arise/model/posterior.ipp>
#include <arise/rules/baselines.ipp>
#include <arise/rules/deviation_rule.ipp>
#include <arise/rules/mixed_rule.ipp>
#include <arise/rules/named_rule.ipp>
#include <arise/search/gains.ipp>
#include <arise/search/mixed_equilibrium.ipp>
#include <arise/search/search_state.ipp>
#include <arise/solver/run.ipp>
#include <arise/solver/solver.ipp>
#include <arise/space/action_set.ipp>
#include <arise/space/profile_space.ipp>

template <int Alignment>
void arise::detail::engine_needs_the_same_march_flags() {}

template void arise::detail::engine_needs_the_same_march_flags<EIGEN_DEFAULT_ALIGN_BYTES>();
