#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/space/profile.hpp>

namespace arise {
namespace detail {

/// Profiles as the kernel sees them, with their action numbers for table look-ups.
struct Sites {
  Eigen::MatrixXd points{};
  /// Site j's action numbers are indices[j·players + i].
  std::vector<Index> indices{};

  [[nodiscard]] Index size() const { return points.rows(); }

  void append(const Encoding& encoding, const std::vector<Profile>& profiles) {
    points.conservativeResize(size() + std::ssize(profiles), encoding.dimension());
    points.bottomRows(std::ssize(profiles)) = encoding.points(profiles);
    for (const Profile& x : profiles) {
      indices.insert(indices.end(), x.indices().begin(), x.indices().end());
    }
  }
};

}  // namespace detail

/// The function offset + Σ_j weights_j k(x, site_j) of a profile x. A posterior mean, a covariance
/// and a draw all have this form. `Posterior::evaluate` computes one, until the next fit.
struct Expansion {
  Index player = 0;
  detail::Sites sites{};
  Eigen::VectorXd weights{};
  double offset = 0;
};

}  // namespace arise
