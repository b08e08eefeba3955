// Linked beside another file that includes every header, to show that none defines a symbol twice.
#include <arise/arise.hpp>
