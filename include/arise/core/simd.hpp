#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include <Eigen/Core>

#include <arise/core/types.hpp>

/// Marks a kernel, and all that it calls on packs. Only code that is inlined into `with_avx2` or
/// `with_avx512` gets their instructions.
#define ARISE_INLINE __attribute__((always_inline))

// Eigen fixes its instructions at compile time. The hot loops are instead written once, on packs of
// any width, and compiled for each instruction set, of which the processor's best is used.
namespace arise::detail {

/// Each value is the base-two logarithm of its registers' width, in pairs of doubles.
enum class Instructions : std::uint8_t { baseline, avx2, avx512 };

inline Instructions best_instructions() noexcept {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_supports("avx512f") ? Instructions::avx512 : Instructions::avx2;
#endif
  return Instructions::baseline;
}

/// The set in use. Tests lower it, at a time when no `Panels` exist.
inline Instructions instructions = best_instructions();

/// The doubles in one register of that set.
inline Index lanes() { return Index{2} << static_cast<int>(instructions); }

/// What vector extensions lack: a square root, and a broadcast that g++ does not build lane by
/// lane. The header of intrinsics has both, but is slow to compile.
template <Index Lanes>
struct Register;

template <>
struct Register<1> {
  using Type = double;
  static void spread(Type& x, double each) { x = each; }
  static void root(Type& x) { x = std::sqrt(x); }
};

template <>
struct Register<2> {
  using Type [[gnu::vector_size(16)]] = double;
  static void spread(Type& x, double each) { x = Type{each, each}; }
  static void root(Type& x) {
    const Eigen::Array2d roots = Eigen::Array2d{x[0], x[1]}.sqrt();
    x = Type{roots[0], roots[1]};
  }
};

#ifdef __x86_64__
template <>
struct Register<4> {
  using Type [[gnu::vector_size(32)]] = double;
  [[gnu::target("avx")]] static void spread(Type& x, double each) { x = each - Type{}; }
  [[gnu::target("avx")]] static void root(Type& x) { asm("vsqrtpd %0, %0" : "+x"(x)); }
};

template <>
struct Register<8> {
  using Type [[gnu::vector_size(64)]] = double;
  [[gnu::target("avx512f")]] static void spread(Type& x, double each) { x = each - Type{}; }
  [[gnu::target("avx512f")]] static void root(Type& x) { asm("vsqrtpd %0, %0" : "+v"(x)); }
};
#endif

/// `Lanes` doubles in a register. Functions take it by reference, as the convention for passing a
/// vector depends on the instruction set.
template <Index Lanes>
struct Pack {
  static constexpr Index size = Lanes;
  using Vector = typename Register<Lanes>::Type;

  Vector value;

  ARISE_INLINE static Pack filled(double each) {
    alignas(sizeof(Vector)) Vector all;
    Register<Lanes>::spread(all, each);
    return {all};
  }
  ARISE_INLINE static Pack load(const double* from) {
    Vector loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    return {loaded};
  }
  ARISE_INLINE void store(double* to) const {
    const Vector stored = value;
    std::memcpy(to, &stored, sizeof stored);
  }

  ARISE_INLINE Pack operator+(const Pack& other) const { return {value + other.value}; }
  ARISE_INLINE Pack operator-(const Pack& other) const { return {value - other.value}; }
  ARISE_INLINE Pack operator*(const Pack& other) const { return {value * other.value}; }

  /// this + a·b, in one expression so that the compiler may fuse it.
  [[nodiscard]] ARISE_INLINE Pack plus(const Pack& a, const Pack& b) const {
    return {value + a.value * b.value};
  }

  /// As `std::max`, lane by lane.
  [[nodiscard]] ARISE_INLINE Pack max(const Pack& other) const {
    return {value < other.value ? other.value : value};
  }

  [[nodiscard]] ARISE_INLINE Pack sqrt() const {
    alignas(sizeof(Vector)) Vector roots = value;
    Register<Lanes>::root(roots);
    return {roots};
  }
};

// No store can alias a local copy of a kernel, so its captures stay in registers.
#ifdef __x86_64__
template <class Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Kernel& kernel) {
  Kernel{kernel}.template operator()<Pack<4>>();
}

template <class Kernel>
#ifdef __clang__
[[clang::min_vector_width(512)]]  // its tuning for Intel would otherwise halve each pack
#endif
[[gnu::target("avx512f,fma"), gnu::flatten]] void
with_avx512(const Kernel& kernel) {
  Kernel{kernel}.template operator()<Pack<8>>();
}
#endif

/// Calls `kernel<P>()`, where P is the pack of the instructions in use.
template <class Kernel>
ARISE_INLINE inline void with_packs(const Kernel& kernel) {
#ifdef __x86_64__
  if (instructions == Instructions::avx512) return with_avx512(kernel);
  if (instructions == Instructions::avx2) return with_avx2(kernel);
#endif
  Kernel{kernel}.template operator()<Pack<2>>();
}

/// Calls `step<P>(k)` at the first position k of each pack in [0, count). The last few are single.
template <class Step>
ARISE_INLINE inline void for_each_pack(Index count, Step step) {
  with_packs([=]<class P>() ARISE_INLINE {
    Index k = 0;
    for (; k + P::size <= count; k += P::size) step.template operator()<P>(k);
    for (; k < count; ++k) step.template operator()<Pack<1>>(k);
  });
}

}  // namespace arise::detail
