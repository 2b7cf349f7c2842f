#include "io/visibilities/conventions.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

int code_of(Correlation correlation) {
  const int index = static_cast<int>(correlation);
  return correlation <= Correlation::v ? index + 1 : 3 - index;
}

Correlation with_x_and_y_swapped(Correlation correlation) {
  using enum Correlation;
  if (correlation == xx || correlation == yy) return correlation == xx ? yy : xx;
  if (correlation == xy || correlation == yx) return correlation == xy ? yx : xy;
  return correlation;
}

Correlation with_cross_hands_swapped(Correlation correlation) {
  using enum Correlation;
  if (correlation == rl || correlation == lr) return correlation == rl ? lr : rl;
  return correlation == xy || correlation == yx ? with_x_and_y_swapped(correlation) : correlation;
}

std::optional<bool> x_points_east_in(std::string_view name) {
  const std::string word = lower_case(name);
  if (word == "east" || word == "e" || word == "ew") return true;
  if (word == "north" || word == "n" || word == "ns") return false;
  return {};
}

std::optional<bool> given_x_east(std::optional<XFeed> x_feed, Description& description) {
  if (!x_feed) return {};
  if (has_label(description.setups, Correlation::xx, Correlation::yy)) return x_feed == XFeed::east;
  description.warnings.push_back(
      warning("no-effect", "--x-feed has no effect, since it has none of XX, XY, YX and YY"));
  return {};
}

bool has_x_east(std::string_view telescope) {
  return is_one_of(lower_case(telescope), {"ata", "mwa", "ovro-lwa", "paper", "sza"});
}

void doubt_x_north(Description& description) {
  if (!has_x_east(description.telescope) ||
      !has_label(description.setups, Correlation::xx, Correlation::yy)) {
    return;
  }
  description.polarisation_doubts.push_back(
      {"QV", warning("x-feed",
                     "X is taken to point north, but at {} it points east, which negates Q and V; "
                     "give --x-feed east for the true sky, or --x-feed north for what "
                     "WSClean or CASA makes from these data",
                     description.telescope)});
}

std::optional<PolConvention> convention_named(std::string_view name) {
  const std::string word = lower_case(name);
  if (word.empty()) return {};
  if (word == "avg" || word == "mean") return PolConvention::average;
  if (word == "sum") return PolConvention::sum;
  fail(ErrorKind::input, "{} is neither avg nor sum", quote(name));
}

void set_centre(Field& field, std::string frame, std::optional<double> epoch, double ra,
                double dec) {
  if (frame.empty()) frame = !epoch ? "icrs" : *epoch < 1984 ? "fk4" : "fk5";
  field.frame = frame;
  if (frame == "icrs" || frame == "j2000" || (frame == "fk5" && epoch.value_or(2000) == 2000)) {
    field.centre = {ra, dec, Frame::j2000};
  } else if (frame == "fk4" && epoch.value_or(1950) == 1950) {
    field.centre = {ra, dec, Frame::b1950};
  } else if (epoch) {
    field.frame += fmt::format(" at epoch {}", *epoch);
  }
  if (field.centre) validate(*field.centre);
}

bool has_label(std::span<const SpectralSetup> setups, Correlation first, Correlation last) {
  const auto in_range = [&](Correlation it) { return it >= first && it <= last; };
  return std::ranges::any_of(setups,
                             [&](auto& it) { return std::ranges::any_of(it.labels, in_range); });
}

bool tolerate_frequency_offset(double offset, double frequency, std::string_view place,
                               Warnings& warnings) {
  // The same fraction of every phase is lost. Single-precision uvw lose about the larger one.
  constexpr double unseen = 1e-10;
  constexpr double tolerated = 1e-7;
  if (offset <= unseen * frequency) return true;
  if (offset > tolerated * frequency) return false;
  const Warning doubt =
      warning("frequency-offset",
              "{} moves the frequencies by less than {:g} of their values, and is not applied; the "
              "model's phases may be wrong by that fraction",
              place, tolerated);
  if (std::ranges::count(warnings, doubt) == 0) warnings.push_back(doubt);
  return true;
}

}  // namespace skymodel::io
