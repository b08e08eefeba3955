#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Finds lists of numbers again after a spreadsheet has rounded them.
namespace arise::detail {

/// Rounding that keeps at least these decimals, or else errs by at most this share.
struct Rounding {
  int decimals;
  double share;

  /// How far it may have moved a number that now reads so: half a unit of the last digit at most.
  [[nodiscard]] double reach(double value) const {
    constexpr double noise = 1e-14;  // of a double, and of the 15 digits that a spreadsheet keeps
    const double size = std::abs(value);
    const double most = std::max(std::pow(10.0, -decimals), 2 * share * size);
    double unit = std::pow(10.0, std::ceil(std::log10(most)));
    while (unit > noise * size &&
           std::abs(size / unit - std::round(size / unit)) > noise / 10 * size / unit)
      unit /= 10;
    return std::max(0.5001 * std::min(unit, most), noise * size);
  }

  [[nodiscard]] bool equates(double a, double b) const {
    return a == b || std::abs(a - b) <= std::max(reach(a), reach(b));
  }

  [[nodiscard]] bool equates(const std::vector<double>& a, const std::vector<double>& b) const {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](double x, double y) { return equates(x, y); });
  }
};

/// Numbers this close are the same number.
inline constexpr Rounding slight_rounding{9, 5e-8};
/// Numbers this close may be, which is a reason to ask.
inline constexpr Rounding coarse_rounding{2, 5e-4};

/// Items, each under a key that must match exactly and numbers that may have been rounded.
class RoundedIndex {
 public:
  explicit RoundedIndex(Rounding rounding) : rounding_{rounding} {}

  void insert(const std::string& key, std::vector<double> numbers, std::size_t item) {
    Shelf& shelf = shelves_[key];
    const auto [sum, reach] = sums(numbers);
    shelf.reach = std::max(shelf.reach, reach);
    shelf.by_sum.emplace(sum, std::pair{std::move(numbers), item});
  }

  /// The first matching item that `accepts`. With `takes`, it is not found again.
  template <std::predicate<std::size_t> Accepts>
  std::optional<std::size_t> find(const std::string& key, const std::vector<double>& numbers,
                                  bool takes, const Accepts& accepts) {
    const auto shelf = shelves_.find(key);
    if (shelf == shelves_.end()) return std::nullopt;
    auto& by_sum = shelf->second.by_sum;
    const auto [sum, own_reach] = sums(numbers);
    const double reach = own_reach + shelf->second.reach;
    for (auto at = by_sum.lower_bound(sum - reach); at != by_sum.end() && at->first <= sum + reach;
         ++at) {
      const std::size_t item = at->second.second;
      if (!rounding_.equates(numbers, at->second.first) || !accepts(item)) continue;
      if (takes) by_sum.erase(at);
      return item;
    }
    return std::nullopt;
  }

 private:
  struct Shelf {
    std::multimap<double, std::pair<std::vector<double>, std::size_t>> by_sum;
    double reach = 0;
  };

  /// Of the numbers, and of their reaches. Uneven weights keep shares and zero-sum payoffs apart.
  [[nodiscard]] std::pair<double, double> sums(const std::vector<double>& numbers) const {
    std::pair<double, double> total;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const double weight = std::sqrt(static_cast<double>(k + 1));
      total.first += weight * numbers[k];
      total.second += weight * rounding_.reach(numbers[k]);
    }
    return total;
  }

  Rounding rounding_;
  std::map<std::string, Shelf> shelves_;
};

}  // namespace arise::detail
