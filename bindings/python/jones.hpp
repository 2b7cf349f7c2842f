#pragma once

#include "bindings/python/bindings.hpp"
#include "skymodel/jones.hpp"

namespace skymodel::python {

/// A _core.Beam, which is one of the library's own.
struct HeldTerm {
  std::shared_ptr<const JonesTerm> term;
};

/// Of a HeldTerm or a _jones.Checked. It borrows the second, which the caller has to keep, so that
/// a plan can be destroyed without the GIL and Python can collect a cycle through it.
std::shared_ptr<const JonesTerm> jones_term_from(nb::handle given);

}  // namespace skymodel::python
