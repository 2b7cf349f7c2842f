#pragma once

#include "io/sky/list/format.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel::io {

/// What a row of a WSClean or BBS list means. The component is not yet validated.
Component component_in(const ListRow& row);

}  // namespace skymodel::io
