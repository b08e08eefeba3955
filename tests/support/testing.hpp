#pragma once

#include <fstream>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#if ARISE_CATCH2_MAJOR >= 3
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#else
#include <catch2/catch.hpp>
#endif
#include <nlohmann/json.hpp>

#include <arise/arise.hpp>
#include <arise/engine/engine.hpp>
#include <arise/engine/mixed_form.hpp>
#include <arise/model/role_features.hpp>
#include <arise/search/sharpen.hpp>

namespace testing {

using namespace arise;
using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::Vector2d;
using Eigen::VectorXd;

inline auto mentions(const std::string& words) {
#if ARISE_CATCH2_MAJOR >= 3
  return Catch::Matchers::ContainsSubstring(words);
#else
  return Catch::Matchers::Contains(words);
#endif
}

inline auto near(double expected, double margin = 1e-8) {
  return Catch::Matchers::WithinAbs(expected, margin);
}

/// The greatest difference between two entries; infinite if the shapes differ or one is NaN.
inline double gap(const MatrixXd& a, const MatrixXd& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || a.hasNaN() || b.hasNaN()) return infinity;
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

inline nlohmann::json reference(const std::string& name) {
  return nlohmann::json::parse(std::ifstream{ARISE_TESTS_DIR "/reference/" + name + ".json"});
}

inline VectorXd vector_of(const std::vector<double>& values) {
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

inline MatrixXd matrix_of(const std::vector<std::vector<double>>& rows) {
  MatrixXd out(std::ssize(rows), std::ssize(rows.at(0)));
  for (Index k = 0; k < out.rows(); ++k) out.row(k) = vector_of(rows[k]);
  return out;
}

inline MatrixXd uniform_matrix(Index rows, Index columns, Random& random) {
  MatrixXd out(rows, columns);
  for (Index k = 0; k < out.size(); ++k) out(k) = random.uniform();
  return out;
}

/// One to three players, with one to five actions of one or two coordinates each.
inline ProfileSpace random_space(Random& random) {
  std::vector<ActionSet> sets;
  for (Index i = random.below(3); i >= 0; --i) {
    const Index actions = 1 + random.below(5);
    sets.emplace_back(uniform_matrix(actions, 1 + random.below(2), random));
  }
  return ProfileSpace{sets};
}

inline FormulaGame random_game(const ProfileSpace& space, Random& random, double noise) {
  return games::payoff_table(space, uniform_matrix(Grid{space}.size(), space.players(), random),
                             noise);
}

/// `game` with each vector of utilities passed through `change`, noise and all.
inline auto altered(const FormulaGame& game, std::function<VectorXd(VectorXd)> change) {
  return [game, change = std::move(change)](const Query& query) -> Outcome {
    return change(simulator_of(game)(query).utilities);
  };
}

/// The default kernel with one block a player.
inline PlayerProduct kernel_for(const ProfileSpace& space,
                                detail::Smoothness smoothness = detail::Smoothness::kinked) {
  std::vector<detail::Block> blocks;
  blocks.reserve(space.players());
  for (Index i = 0; i < space.players(); ++i) blocks.push_back(detail::Block::of(space.actions(i)));
  return detail::default_kernel(blocks, smoothness, detail::usual_log_rough);
}

using AnySimulator = std::function<Outcome(const Query&)>;

struct Trace {
  std::vector<Profile> queries;
  std::vector<Seed> seeds;
  Result result;
};

inline Trace trace(const ProfileSpace& space, const AnySimulator& simulator, const Options& options,
                   const NamedRule& rule = NamedRule{}) {
  Trace out;
  const AnySimulator recording = [&](const Query& query) {
    out.queries.push_back(query.profile);
    out.seeds.push_back(query.seed);
    return simulator(query);
  };
  out.result = solve(space, recording, options, rule);
  return out;
}

inline Trace trace(const FormulaGame& game, const Options& options,
                   const NamedRule& rule = NamedRule{}) {
  return trace(game.space(), simulator_of(game), options, rule);
}

inline const ModelOptions as_given{.fitting = Fitting::fixed, .standardise = false};

}  // namespace testing
