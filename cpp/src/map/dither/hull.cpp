// Wolfe's method ("Finding the nearest point in a polytope", 1976). It adds a point that lies
// beyond the blend so far, moves to the nearest point of their flat, and drops those whose share
// runs out.
#include "map/dither/hull.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <optional>

namespace fewhue {
namespace {

constexpr int kMostRounds = 12;     // it seldom takes more than five
constexpr double kNegligible = 1;   // a squared distance
constexpr double kFlatness = 1e-9;  // below this, a new point adds no direction

using Shares = std::array<double, 4>;

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// The shares, of any sign, that give the point of the blend's flat nearest to the origin. They
// follow from Cramer's rule, as parts of the flat's squared size.
std::optional<Shares> nearest_on_flat(const Vector3* points, const Blend& blend) {
  if (blend.count == 1) return Shares{1};
  const Vector3& first = points[blend.points[0]];
  const auto edge = [&](int i) { return minus(points[blend.points[i]], first); };
  const Vector3 a = edge(1);
  double size = dot(a, a), least_size = 0;
  Vector3 parts = {dot(a, first)};
  if (blend.count > 2) {
    const Vector3 b = edge(2), normal = cross(a, b);
    const Vector3 c = blend.count > 3 ? edge(3) : normal;
    const double volume = dot(normal, c);
    least_size =
        kFlatness * (blend.count > 3 ? dot(normal, normal) * dot(c, c) : size * dot(b, b) * volume);
    size = volume * volume;
    parts = {dot(cross(b, c), first) * volume, dot(cross(c, a), first) * volume,
             blend.count > 3 ? dot(normal, first) * volume : 0};
  }
  if (size <= least_size) return std::nullopt;
  const double scale = -1 / size;
  return Shares{1 - (parts[0] + parts[1] + parts[2]) * scale, parts[0] * scale, parts[1] * scale,
                parts[2] * scale};
}

// Moves the shares toward `goal` until they arrive, which it returns, or one runs out.
bool move_shares(Blend& blend, const Shares& goal) {
  double way = 1;
  int spent = -1;
  for (int i = 0; i < blend.count; ++i) {
    if (goal[i] >= 0) continue;
    const double reach = blend.shares[i] / (blend.shares[i] - goal[i]);
    if (reach < way) way = reach, spent = i;
  }
  for (int i = 0; i < blend.count; ++i) blend.shares[i] += way * (goal[i] - blend.shares[i]);
  if (spent < 0) return true;
  --blend.count;
  blend.points[spent] = blend.points[blend.count];
  blend.shares[spent] = blend.shares[blend.count];
  return false;
}

// The point that brings the blend at `at` most of the way for its own distance, or -1.
int point_beyond(const Vector3* points, int count, const Vector3& at) {
  const double squared = dot(at, at);
  int best = -1;
  double best_gain = 0, best_cost = 1;
  for (int i = 0; i < count; ++i) {
    const double gain = squared - dot(at, points[i]), cost = dot(points[i], points[i]);
    if (gain > kNegligible && gain * best_cost > best_gain * cost) {
      best = i, best_gain = gain, best_cost = cost;
    }
  }
  return best;
}

}  // namespace

Blend nearest_blend(const Vector3* points, int count) {
  assert(count > 0);
  const auto nearer = [](const Vector3& a, const Vector3& b) { return dot(a, a) < dot(b, b); };
  Blend blend = {
      1, {static_cast<int>(std::min_element(points, points + count, nearer) - points)}, {1}};
  for (int round = 0; round < kMostRounds && blend.count < 4; ++round) {
    Vector3 at{};
    for (int i = 0; i < blend.count; ++i) {
      for (int c = 0; c < 3; ++c) at[c] += blend.shares[i] * points[blend.points[i]][c];
    }
    const int next = dot(at, at) > kNegligible ? point_beyond(points, count, at) : -1;
    if (next < 0) break;
    Blend wider = blend;
    wider.points[wider.count] = next;
    wider.shares[wider.count++] = 0;
    for (bool arrived = false; !arrived;) {
      const std::optional<Shares> goal = nearest_on_flat(points, wider);
      if (!goal) return blend;
      arrived = move_shares(wider, *goal);
    }
    blend = wider;
  }
  return blend;
}

// The simplex method.
void calm_blend(const Vector3* points, const double* costs, int count, Blend& blend) {
  for (int round = 0; round < kMostRounds && blend.count == 4; ++round) {
    // 1. Write any point as a blend of the four, with shares of either sign.
    const Vector3& first = points[blend.points[0]];
    std::array<Vector3, 3> edge{}, normal{};
    for (int i = 0; i < 3; ++i) edge[i] = minus(points[blend.points[i + 1]], first);
    for (int i = 0; i < 3; ++i) normal[i] = cross(edge[(i + 1) % 3], edge[(i + 2) % 3]);
    const double volume = dot(edge[0], normal[0]);
    if (std::abs(volume) < kNegligible) return;
    const auto shares_of = [&](int point) {
      Shares shares = {1};
      for (int i = 0; i < 3; ++i)
        shares[0] -= shares[i + 1] = dot(minus(points[point], first), normal[i]) / volume;
      return shares;
    };

    // 2. Find the point that costs least beside that blend of it.
    int best = -1;
    double most_saved = kNegligible;
    for (int point = 0; point < count; ++point) {
      const Shares shares = shares_of(point);
      double saved = -costs[point];
      for (int i = 0; i < 4; ++i) saved += shares[i] * costs[blend.points[i]];
      if (saved > most_saved) best = point, most_saved = saved;
    }
    if (best < 0) return;

    // 3. Give it a share until another's runs out.
    const Shares taken = shares_of(best);
    int spent = -1;
    double share = 2;
    for (int i = 0; i < 4; ++i) {
      if (taken[i] > kFlatness && blend.shares[i] < share * taken[i])
        spent = i, share = blend.shares[i] / taken[i];
    }
    if (spent < 0) return;
    for (int i = 0; i < 4; ++i) blend.shares[i] = std::max(blend.shares[i] - share * taken[i], 0.0);
    blend.points[spent] = best;
    blend.shares[spent] = share;
  }
}

}  // namespace fewhue
