#include "commands/image/framing.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "core/sky/image.hpp"

namespace skymodel::commands {

Image Framing::image() const {
  const std::size_t middle = size / 2;
  const double half = static_cast<double>(middle) * scale;
  return {size, size, {l + half, m - half}, {-scale, 0}, {0, scale}};
}

void Framing::normalise(std::size_t first_row, std::span<double> pixels, double weight) const {
  const Image frame = image();
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const std::size_t y = first_row + at / size;
    const Position it = position_of(frame, static_cast<double>(at % size), static_cast<double>(y));
    pixels[at] = it.l * it.l + it.m * it.m > 1 ? NAN : pixels[at] / weight;
  }
}

void require_one_field(const io::FileOptions& options, const io::Description& file) {
  if (file.fields.size() > 1 &&
      (options.field.empty() || at_place(file.path.string(), [&] {
                                  return io::choose_fields(file.fields, options.field).size();
                                }) > 1)) {
    fail(ErrorKind::input,
         "{}: there are {} fields, and an image is of one; choose it with --field NAME or ID, from "
         "those that `skymodel info` lists",
         file.path.string(), file.fields.size());
  }
}

void require_imageable(const io::Selection& selection, const io::Field& field) {
  if (field.phasing != io::Phasing::fixed && field.phasing != io::Phasing::moving) {
    fail(ErrorKind::unsupported,
         "field {} is {}, so its rows have no one image; phase it to the sky first, for instance "
         "with pyuvdata",
         to_string(field), to_string(field.phasing));
  }
  if (selection.description.feeds == io::FeedLayout::unlike) {
    fail(ErrorKind::unsupported,
         "the antennas' feeds are at different angles, so the parallel hands are not Stokes I");
  }
}

void reach_if_resolved(const ImagingPlan& plan, const Triple& uvw, double share_of_highest,
                       Triple& wavelengths) {
  const Baseline row = {uvw[0], uvw[1], uvw[2]};
  const Triple needed = plan.reach().needed_by(row);
  if (row.usable() && share_of_highest * std::max(needed[0], needed[1]) <= 0.5)
    extend(wavelengths, needed);
}

Coverage::Coverage(const io::Selection& selection, std::vector<Triple> uvw)
    : rows_(std::move(uvw)), band_ratio_(selection.lowest_frequency / selection.highest_frequency) {
  for (const auto& [u, v, w] : rows_) {
    // Anything shorter is an autocorrelation's rounding.
    if (std::hypot(u, v) < 1e-3) continue;
    lengths_.push_back(std::hypot(u, v) * selection.highest_frequency / speed_of_light);
  }
  std::ranges::sort(lengths_);
}

double Coverage::natural_scale() const {
  const double arcseconds = 1 / (3 * longest()) / arcsecond;
  const double second_digit = std::pow(10, std::floor(std::log10(arcseconds)) - 1);
  return std::floor(arcseconds / second_digit) * second_digit * arcsecond;
}

double Coverage::scale_for(double share) const {
  return 0.499 /
         lengths_[static_cast<std::size_t>(share * static_cast<double>(lengths_.size() - 1))];
}

GridDesign Coverage::design_for(const ImagingPlan& plan) const {
  Triple wavelengths = {};
  for (const Triple& uvw : rows_) reach_if_resolved(plan, uvw, 1, wavelengths);
  return plan.design_for(wavelengths);
}

}  // namespace skymodel::commands
