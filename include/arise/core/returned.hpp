#pragma once

#include <concepts>
#include <type_traits>

#include <Eigen/Core>

namespace arise::detail {

/// A function that returns an Eigen expression usually returns references to its own dead locals.
template <class Returned>
constexpr void require_evaluated() {
  using T = std::remove_cvref_t<Returned>;
  static_assert(
      !std::derived_from<T, Eigen::EigenBase<T>> || std::derived_from<T, Eigen::PlainObjectBase<T>>,
      "this function returns an unevaluated Eigen expression; give it the return type "
      "Eigen::VectorXd");
}

}  // namespace arise::detail
