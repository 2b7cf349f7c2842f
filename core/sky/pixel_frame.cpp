#include "core/sky/pixel_frame.hpp"

#include <algorithm>

#include "core/sky/image.hpp"

namespace skymodel {
namespace {

std::array<std::size_t, 2> middle_of(const std::vector<PixelSpan>& rows, Triple& half_size) {
  const std::array first = {std::ranges::min(rows, {}, &PixelSpan::first).first, rows.front().y};
  const std::array last = {std::ranges::max(rows, {}, &PixelSpan::last).last, rows.back().y};
  std::array<std::size_t, 2> middle;
  for (int axis = 0; axis < 2; ++axis) {
    middle[axis] = (first[axis] + last[axis] + 1) / 2;
    half_size[axis] = static_cast<double>(middle[axis] - first[axis]);
  }
  return middle;
}

/// The sky curves away from its tangent, so a row is lowest at one of its ends.
void fit_depth(const Image& image, const std::vector<PixelSpan>& rows, SkyBox& box) {
  const auto height_at = [&](double l, double m) {
    return box.tangent.height_of(l, m, cosines_of({l, m}, {}).n_minus_1);
  };
  const bool touches = box.tangent.slope_l != 0 || box.tangent.slope_m != 0;
  const double most = touches ? height_at(box.tangent.l, box.tangent.m) : 0;
  double least = most;
  for (const auto& [y, first, last] : rows) {
    for (const std::size_t x : {first, last}) {
      const Position end = position_of(image, static_cast<double>(x), static_cast<double>(y));
      least = std::min(least, height_at(end.l, end.m));
    }
  }
  box.tangent.depth = (most + least) / 2;
  box.half_size[2] = (most - least) / 2;
}

/// Takes the box from the image's axes to those of u, v and w.
void orient(const Image& image, const Observation& observation, SkyBox& box) {
  const Position origin = {.origin = image.corner.origin};
  const auto [l, m, n_minus_1] = cosines_of(origin, observation.phase_centre);
  const auto [east, north] =
      origin.origin ? compass_at(origin, observation.phase_centre.value()) : Compass{};
  const Triple out = {l, m, 1 + n_minus_1};
  const Tangent& tangent = box.tangent;
  box.centre = {l, m, observation.tracking == Tracking::unprojected ? out[2] : n_minus_1};
  for (int axis = 0; axis < 3; ++axis) {
    const double along_l = east[axis] + tangent.slope_l * out[axis];
    const double along_m = north[axis] + tangent.slope_m * out[axis];
    box.axes[0][axis] = image.step_x[0] * along_l + image.step_x[1] * along_m;
    box.axes[1][axis] = image.step_y[0] * along_l + image.step_y[1] * along_m;
    box.centre[axis] +=
        tangent.l * east[axis] + tangent.m * north[axis] + tangent.depth * out[axis];
  }
  box.axes[2] = out;
}

}  // namespace

PixelFrame::PixelFrame(const Image& image, std::vector<PixelSpan> spans,
                       const Observation& observation)
    : rows(std::move(spans)) {
  middle = middle_of(rows, box.half_size);
  const Position centre =
      position_of(image, static_cast<double>(middle[0]), static_cast<double>(middle[1]));
  box.tangent = Tangent::at(centre.l, centre.m);
  fit_depth(image, rows, box);
  orient(image, observation, box);
}

std::vector<PixelSpan> rows_on_the_sky(const Image& image) {
  std::vector<PixelSpan> rows;
  for (std::size_t y = 0; y < image.height; ++y) {
    const auto off_the_sky = [&](std::size_t x) {
      const Position pixel = position_of(image, static_cast<double>(x), static_cast<double>(y));
      return pixel.l * pixel.l + pixel.m * pixel.m > 1;
    };
    std::size_t first = 0;
    std::size_t end = image.width;
    while (first < end && off_the_sky(first)) ++first;
    while (first < end && off_the_sky(end - 1)) --end;
    if (first < end) rows.push_back({y, first, end - 1});
  }
  return rows;
}

}  // namespace skymodel
