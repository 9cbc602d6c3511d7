// The rules on alpha when the palette is given. Stills, GIF and APNG all follow them.
#pragma once

#include <fewhue/fewhue.hpp>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

bool has_clear_entry(const Palette& palette);

// Makes the image's alpha all or nothing, unless the palette has a translucent entry.
void cut_alpha_for_palette(Image& image, const Palette& palette);

// Appends a clear entry if there is none and there is room. Returns whether the palette has one.
bool ensure_clear_entry(Palette& palette);

// Checks a palette that the caller gave, cuts the image's alpha for it, and gives it a clear entry
// if the image needs one and it `may_grow`. Returns the alpha that the image then has.
AlphaKinds fit_alpha_to_palette(Image& image, Palette& palette, Job& job, bool may_grow = true);

// The entries for Alpha::binary: the first clear one, or a new one, and then the others.
Palette with_clear_first(Palette palette, const char* name);

// As fit_alpha_to_palette(), for one of many frames. It reads the frame only if the palette has no
// clear entry yet.
void fit_frame_to_palette(Image& frame, Palette& palette, Job& job);

}  // namespace fewhue
