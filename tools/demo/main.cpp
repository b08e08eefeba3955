#include "demo.hpp"

int main(int argc, char** argv) { return tools::demonstrate(ARISE_GAME, argc, argv); }
