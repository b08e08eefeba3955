#pragma once

// The whole library, apart from arise/io/.

#include <arise/games/budget_allocation.hpp>
#include <arise/games/exact_loss.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/games/hotelling.hpp>
#include <arise/games/payoff_table.hpp>
#include <arise/games/rock_paper_scissors.hpp>
#include <arise/games/saddle.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/model/posterior.hpp>
#include <arise/paper/loop/arise.hpp>
#include <arise/paper/theory.hpp>
#include <arise/rules/named_rule.hpp>
#include <arise/search/mixed_equilibrium.hpp>
#include <arise/solver/solve.hpp>
#include <arise/space/line_maximum.hpp>
