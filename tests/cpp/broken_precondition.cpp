// Calls the library's own code with a value that its contract forbids, and that would do no harm.
#include "image/space.hpp"

int main() { const fewhue::WorkingSpace space(fewhue::Space::rgb, false, /*hue_stress=*/2); }
