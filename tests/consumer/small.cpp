#include <arise/space/action_set.hpp>

int main() { return arise::ActionSet::simplex_lattice(3, 12).size() == 91 ? 0 : 1; }
