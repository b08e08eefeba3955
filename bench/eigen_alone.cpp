// The yardstick for compile times: one Cholesky solve and one product.

#include <iostream>

#include <Eigen/Cholesky>
#include <Eigen/Core>

int main() {
  const Eigen::MatrixXd root = Eigen::MatrixXd::Random(50, 50);
  const Eigen::MatrixXd square = root * root.transpose();
  const Eigen::MatrixXd solution = square.llt().solve(root);
  std::cout << solution.sum() << '\n';
}
