#include "support/engine.hpp"

template class arise::Solver<arise::NamedRule>;
