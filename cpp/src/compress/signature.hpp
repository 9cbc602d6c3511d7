// How compress knows its own work, so that a second run changes no pixel.
//
// The mark is in the colours themselves: the hashes of those in use add up to a value with certain
// low bits. It costs no byte, and survives any tool that keeps the pixels. To make it, a few rare
// entries move by a level. One picture in a thousand has it by chance, and is only kept lossless.
#pragma once

#include <optional>
#include <vector>

#include "base/color.hpp"

namespace fewhue {

// The mark also tells roughly which quality was asked for, as a grade. None is the highest.
int grade_of(std::optional<double> quality);

// `movable` lists the entries that may move, rarest first. With fewer than two it may not succeed.
void sign(Colors& used, const std::vector<int>& movable, int grade);

std::optional<int> signed_grade(const Colors& used);

}  // namespace fewhue
