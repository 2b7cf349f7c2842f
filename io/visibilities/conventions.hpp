#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/sky/polarisation.hpp"
#include "io/visibilities/visibility_file.hpp"

// What the visibility formats have in common.

namespace skymodel::io {

/// The Julian Date at which Modified Julian Dates start.
inline constexpr double modified_julian_epoch = 2400000.5;
inline constexpr double seconds_in_a_day = 86400;

/// The inverse of correlation_of_code().
int code_of(Correlation correlation);

/// What a correlation holds when the X feed points east and not north.
Correlation with_x_and_y_swapped(Correlation correlation);

/// What a correlation holds in data that were not conjugated from pyuvdata's convention.
Correlation with_cross_hands_swapped(Correlation correlation);

/// From pyuvdata's x_orientation, in any of its spellings. Empty if `name` is none of them.
std::optional<bool> x_points_east_in(std::string_view name);

/// Whether the user says that X points east. Empty without --x-feed, and also, with a warning, for
/// data that have no linear feeds. Unless it is empty, the file's own angles are not to be used.
std::optional<bool> given_x_east(std::optional<XFeed> x_feed, Description& description);

/// Whether pyuvdata knows this telescope's X to point east.
bool has_x_east(std::string_view telescope);

/// For a file whose X is taken to point north only because that is the usual way. It adds a warning
/// if the telescope's points east.
void doubt_x_north(Description& description);

/// Empty for an empty name.
std::optional<PolConvention> convention_named(std::string_view name);

/// Gives a fixed field its frame, and its centre too if models can be given in that frame.
/// If `frame` is empty, the epoch says which it is.
void set_centre(Field& field, std::string frame, std::optional<double> epoch, double ra,
                double dec);

/// Whether a setup names a correlation from `first` to `last`, in the order of Correlation.
bool has_label(std::span<const SpectralSetup> setups, Correlation first, Correlation last);

/// Whether data at `frequency` can be predicted without an offset of up to `offset`, which the file
/// keeps in `place`. One that is small but could show gets a warning.
bool tolerate_frequency_offset(double offset, double frequency, std::string_view place,
                               Warnings& warnings);

}  // namespace skymodel::io
