#include "io/sky/selection/criterion.hpp"

#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

using ConeParts = std::vector<std::string_view>;

/// 0 if it is none.
double to_radius(std::string_view text) {
  const double radius = to_angular_size(text).value_or(0);
  return radius > 0 && radius <= pi ? radius : 0;
}

double to_radius_about_centre(const ConeParts& parts) {
  const bool named =
      parts.size() == 2 && is_one_of(lower_case(trim(parts[0])), {"centre", "center"});
  return named ? to_radius(parts[1]) : 0;
}

std::optional<Region> to_cone(const ConeParts& parts) {
  if (parts.size() != 3 && parts.size() != 4) return {};
  const auto centre = to_direction(parts[0], parts[1]);
  const double radius = to_radius(parts[2]);
  const auto frame = parts.size() == 4 ? to_frame(parts[3]) : Frame::j2000;
  if (!centre || radius == 0 || !frame) return {};
  return Region{*frame,
                {{Area::Outline::circle, TangentPlane::at(centre->ra, centre->dec), radius}}};
}

}  // namespace

Criterion::Criterion(const Selector& from) : selector(from) {
  const std::string& text = from.value;
  const auto require = [&](bool valid, std::string_view expected) {
    if (!valid) fail(ErrorKind::usage, "{} is not {}", quote(text), expected);
  };
  const std::initializer_list<Suffix> flux_units = {
      {"", 1}, {"Jy", 1}, {"mJy", 1e-3}, {"uJy", 1e-6}, {"µJy", 1e-6}};
  using enum Selector::By;
  switch (from.by) {
    case name:
    case patch:
    case region:
      if (text.empty()) fail(ErrorKind::usage, "the value is empty");
      break;
    case cone:
      area = to_cone(split_words(text, ","));
      number = to_radius_about_centre(split_words(text, ","));
      require(area || number > 0,
              "a direction and a radius of up to 180 degrees, such as 202.78,30.51,0.5 in degrees, "
              "13:31:08.3,+30:30:33,30arcsec or centre,2mas");
      break;
    case min_flux:
      number = to_scaled(text, flux_units).value_or(-1);
      require(number >= 0, "a flux of 0 or more, such as 0.01 in Jy or 10mJy");
      break;
    case brightest:
      number = to_number(text).value_or(0);
      require(number >= 1 && number == std::floor(number), "a whole number from 1 up");
      break;
    case flux_fraction:
      number = to_scaled(text, {{"", 1}, {"%", 0.01}}).value_or(0);
      require(number > 0 && number <= 1, "a fraction above 0 and at most 1, such as 0.9 or 90%");
      break;
  }
}

bool Criterion::is_ranking() const {
  return selector.by == Selector::By::brightest || selector.by == Selector::By::flux_fraction;
}

std::string option_name(Selector::By by, bool exclude) {
  // In the order of Selector::By.
  constexpr std::array names = {"name",     "patch",     "cone",         "region",
                                "min-flux", "brightest", "flux-fraction"};
  return fmt::format("--{}{}", exclude ? "exclude-" : "", names.at(static_cast<std::size_t>(by)));
}

std::string to_string(const Selector& selector) {
  return fmt::format("{} {}", option_name(selector.by, selector.exclude), quote(selector.value));
}

}  // namespace skymodel::io
