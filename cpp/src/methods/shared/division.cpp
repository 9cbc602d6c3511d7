#include "methods/shared/division.hpp"

#include <algorithm>

#include "base/util.hpp"

namespace fewhue {

Part::Part(Bin* from, Bin* to) : first(from), last(to) {
  std::int64_t squares = 0;
  for (const Bin& bin : *this) {
    tally.add(bin.tally);
    squares += bin.squares;
  }
  error = static_cast<double>(squares) - tally.explained();
}

Proposal divide(const Problem& problem, int bits, double (*urgency)(const Part&),
                Bin* (*split)(const Part&)) {
  Bins bins = histogram(problem, bits);
  std::vector<Part> parts = {Part(bins.data(), bins.data() + bins.size())};
  const auto priority = [&](const Part& c) { return c.last - c.first > 1 ? urgency(c) : -1; };
  std::vector<double> priorities = {priority(parts[0])};

  while (count_of(parts) < std::min(problem.colors, count_of(bins))) {
    problem.job.checkpoint(count_of(parts), problem.colors);
    const auto next = std::max_element(priorities.begin(), priorities.end()) - priorities.begin();
    const Part whole = parts[next];
    Bin* const middle = split(whole);
    parts[next] = Part(whole.first, middle);
    priorities[next] = priority(parts[next]);
    priorities.push_back(priority(parts.emplace_back(middle, whole.last)));
  }

  Proposal design;
  for (const Part& part : parts) design.centres.push_back(part.tally.mean());
  return design;
}

std::array<Tally, kSlices> slices_of(const Part& box, int axis) {
  std::array<Tally, kSlices> slices{};
  for (const Bin& bin : box) slices[slice_of(bin, axis)].add(bin.tally);
  return slices;
}

Bin* cut_after(const Part& box, int axis, int slice) {
  return std::partition(box.first, box.last,
                        [&](const Bin& bin) { return slice_of(bin, axis) <= slice; });
}

}  // namespace fewhue
