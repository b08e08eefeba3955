#include "support/engine.hpp"

template class arise::Solver<arise::NamedRule>;
template class arise::Solver<arise::AriseRule>;
template class arise::Solver<arise::MixedRule>;
template class arise::Solver<>;
