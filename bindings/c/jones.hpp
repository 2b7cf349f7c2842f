#pragma once

#include "bindings/c/boundary.hpp"

namespace skymodel::c {

/// They keep the callbacks and their `user`, and copy the rest.
JonesTerms jones_terms_from(const skymodel_jones_term* first, std::size_t count);

std::shared_ptr<const JonesTerm> gains_from(const skymodel_gains* pointer);

}  // namespace skymodel::c
