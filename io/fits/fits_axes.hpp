#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"
#include "skymodel/observation.hpp"

// The keywords of a header that images, CC tables and UVFITS all depend on.

namespace skymodel::io {

/// What a unit of frequency or of angle is worth. Empty for any other text.
std::optional<double> hertz_in(std::string_view unit);
std::optional<double> degrees_in(std::string_view unit);

/// The same for an axis's CUNIT, and 1 without it. They throw for any other unit.
double hertz_per_unit(const FitsFile& fits, int axis);
double degrees_per_unit(const FitsFile& fits, int axis);

/// Whether the header has OBSRA and OBSDEC in place of CRVAL1 and CRVAL2, as eht-imaging's do.
bool is_eht_imaging(const FitsFile& fits);

/// Whether the header names a radio imager as its writer.
bool is_by_radio_imager(const FitsFile& fits);

/// CRVAL, which must be in `unit`.
double reference_value(const FitsFile& fits, int axis, std::string_view unit);

/// CRVAL1 and CRVAL2, or what stands in their place, in their frame.
Direction read_reference_direction(const FitsFile& fits, Warnings& warnings);

/// The card FREQ, if it is plausible in Hz, and else 0. eht-imaging writes it in place of an axis,
/// but others use it for anything.
double frequency_on_card(const FitsFile& fits);

/// Whether a value on the STOKES axis is a Stokes parameter or a parallel hand.
bool is_model_code(double code);

/// Which one it is. Throws for any other value.
Correlation correlation_of(double code);

/// The same for the card STOKES, which serves where there is no such axis. It is I without the
/// card, and for one that names no correlation.
Correlation correlation_on_card(const FitsFile& fits, Warnings& warnings);

}  // namespace skymodel::io
