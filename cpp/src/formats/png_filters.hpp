// Chooses the filter of each row of a PNG, and foresees how many bytes the rows will take.
//
// What a row costs depends less on its own differences than on what it can copy from the rows
// before it, and only a row with the same filter offers the same bytes. So the picture is priced
// five times over, once with each filter throughout, by a greedy compressor that writes nothing.
// The plan is the cheapest way through those five lanes, with a toll for changing lanes. Text then
// stays unfiltered, and the photo below it gets its differences.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/job.hpp"
#include "formats/png_rows.hpp"

namespace fewhue {

struct FilterPlan {
  std::vector<PngFilter> filters;  // of each row
  std::int64_t likely_bytes = 0;   // close for a photograph, and too many for a gradient
};

// Fewer bytes than the rows are likely to take, from a sample of them. This is no bound.
std::int64_t hoped_bytes(const PlainRows& rows, Job& job);

// Nothing if the rows need more than so many bytes. The plainer that is, the sooner it is known.
std::optional<FilterPlan> plan_filters(const PlainRows& rows, std::int64_t most_bytes, Job& job);

}  // namespace fewhue
