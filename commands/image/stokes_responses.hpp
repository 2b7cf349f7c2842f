#pragma once

#include "pipeline/selection/selection.hpp"

namespace skymodel::commands {

/// What each of a setup's correlations sees of 1 Jy in a Stokes parameter. All are zero if they
/// cannot tell it from the others, though one parallel hand may stand for I.
std::vector<std::complex<double>> responses_to(StokesParameter parameter,
                                               const io::Selection& selection, std::size_t setup);

/// Throws unless some selected setup gives the parameter.
void require_stokes(StokesParameter parameter, const io::Selection& selection);

inline char letter_of(StokesParameter parameter) {
  return std::string_view("IQUV").at(static_cast<std::size_t>(parameter));
}

}  // namespace skymodel::commands
