#pragma once

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(_M_FP_FAST)
#error \
    "arise uses infinities and tests for NaN, which -ffast-math, -Ofast and -ffinite-math-only make undefined; compile without them"
#endif
