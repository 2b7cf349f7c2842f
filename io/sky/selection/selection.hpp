#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/sky/model_file.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Throws a usage Error for a value that is wrong whatever the files hold. Reads no file.
void validate(const std::vector<Selector>& selectors);

/// The files that `selectors` read.
Paths files_of(const std::vector<Selector>& selectors);

/// Whether any of them judges components by their fluxes.
bool goes_by_flux(const std::vector<Selector>& selectors);

/// Stokes I of each of a model's components, as a beam makes it appear.
using ApparentFluxes = std::function<std::vector<double>(const ModelFile&)>;

/// Removes the components that the selectors do not choose, and counts them as left out. Then it
/// calls remove_empty(). Throws if nothing remains, unless the options allow that.
///
/// `centre` is where offsets are measured from, and is empty if that is not one fixed direction.
Warnings choose_components(std::vector<ModelFile>& models, const FileOptions& options,
                           const std::optional<Direction>& centre,
                           const ApparentFluxes& apparent = {});

}  // namespace skymodel::io
