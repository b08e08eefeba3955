#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/kernels/kernel.hpp>

namespace arise {

/// Any kernel behind one type, as a value. The indirection is paid per matrix, not per entry.
class AnyKernel {
 public:
  // Asking for a whole `Kernel` here would make "is it copyable?" depend on its own answer.
  template <FunctionOfTwoPoints K>
  AnyKernel(K kernel) : held_{std::make_shared<const Holder<K>>(std::move(kernel))} {}

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    return held_->matrix(a, b);
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    return held_->diagonal(points);
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    return held_->derivatives(pairs);
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    return held_->hyperparameters();
  }

  void set_hyperparameters(std::span<const double> values) { held_ = held_->with(values); }

  /// The kernel inside if it is a `K`, or null.
  template <Kernel K>
  [[nodiscard]] const K* as() const {
    const auto* holder = dynamic_cast<const Holder<K>*>(held_.get());
    return holder != nullptr ? &holder->kernel : nullptr;
  }

 private:
  struct Interface {
    virtual ~Interface() = default;
    [[nodiscard]] virtual Eigen::MatrixXd matrix(const Eigen::MatrixXd& a,
                                                 const Eigen::MatrixXd& b) const = 0;
    [[nodiscard]] virtual Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const = 0;
    [[nodiscard]] virtual Eigen::MatrixXd derivatives(const Pairs& pairs) const = 0;
    [[nodiscard]] virtual std::vector<Hyperparameter> hyperparameters() const = 0;
    [[nodiscard]] virtual std::shared_ptr<const Interface> with(
        std::span<const double> values) const = 0;
  };

  template <Kernel K>
  struct Holder final : Interface {
    explicit Holder(K held) : kernel{std::move(held)} {}

    [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a,
                                         const Eigen::MatrixXd& b) const override {
      return kernels::matrix(kernel, a, b);
    }
    [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const override {
      return kernels::diagonal(kernel, points);
    }
    [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const override {
      return kernels::derivatives(kernel, pairs);
    }
    [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const override {
      return kernels::hyperparameters(kernel);
    }
    [[nodiscard]] std::shared_ptr<const Interface> with(
        std::span<const double> values) const override {
      K changed = kernel;
      kernels::set_hyperparameters(changed, values);
      return std::make_shared<const Holder>(std::move(changed));
    }

    K kernel;
  };

  std::shared_ptr<const Interface> held_;
};

}  // namespace arise
