// Calls the library's own code with a value that its contract forbids.
#include <cmath>

#include "image/space.hpp"

int main() { fewhue::WorkingSpace(fewhue::Space::rgb, false).color_at({NAN, 0, 0, 0}); }
