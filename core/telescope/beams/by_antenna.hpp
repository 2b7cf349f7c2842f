#pragma once

#include <memory>
#include <vector>

#include "skymodel/jones.hpp"

namespace skymodel {

/// A term that is `terms[choices[antenna]]` for each antenna. None of them may have facets.
std::shared_ptr<const JonesTerm> by_antenna(JonesTerms terms, std::vector<std::size_t> choices);

}  // namespace skymodel
