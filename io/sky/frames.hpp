#pragma once

#include <optional>
#include <string_view>

#include "skymodel/sky_model.hpp"

// Positions from one celestial frame to another. Shapes and polarisation turn with north.

namespace skymodel::io {

struct ModelFile;

/// The frames that a file may be in. Galactic positions become J2000 as they are read.
enum class SkyFrame { j2000, b1950, galactic };

/// From a name such as "ICRS", "fk4" or "G". With no name, the equinox decides. Throws for others.
SkyFrame to_sky_frame(std::string_view name, std::optional<double> equinox = {});

/// From "2000", "J2000.000" or "B1950". NaN for other text, and empty for none.
std::optional<double> to_equinox(std::string_view text);

/// A direction in another frame, and the position angle there of the north that it had.
struct ConvertedDirection {
  Direction direction;
  double north;
};
ConvertedDirection from_galactic(double longitude, double latitude);

/// Comes last, since it may turn the component's shape, and its Q and U.
void set_position(Component& component, double longitude, double latitude, SkyFrame frame);

/// Notes for the summary that the model was read from this frame, if that meant a conversion.
void note_frame(ModelFile& model, SkyFrame frame);

/// Converts every position that has an origin, and notes that for the summary.
void convert_frame(ModelFile& model, Frame frame);

}  // namespace skymodel::io
