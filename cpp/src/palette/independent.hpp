// Palette design with Alpha::independent, in which each layer has a survey and entries of its own.
#pragma once

#include <vector>

#include "palette/design.hpp"

namespace fewhue {

// One survey for each of kLayers.
void survey_layers(std::vector<Survey>& surveys, const Image& image, Job& job);

// Unlike any other palette in the core, this one has colour under alpha 0.
DesignedPalette design_layers(const std::vector<Survey>& surveys, const Request& request, Job& job);

}  // namespace fewhue
