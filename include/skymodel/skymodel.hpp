#pragma once

#include "skymodel/error.hpp"
#include "skymodel/files.hpp"
#include "skymodel/gains.hpp"
#include "skymodel/imager.hpp"
#include "skymodel/jones.hpp"
#include "skymodel/observation.hpp"
#include "skymodel/predictor.hpp"
#include "skymodel/reader.hpp"
#include "skymodel/sky_model.hpp"
#include "skymodel/version.h"
#include "skymodel/visibility_block.hpp"
