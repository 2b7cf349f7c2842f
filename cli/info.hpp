#pragma once

#include "cli/report.hpp"
#include "skymodel/files.hpp"

namespace skymodel::cli {

/// Describes a visibility file or a model.
Report report_file(const std::filesystem::path& path, const io::FileOptions& options);

}  // namespace skymodel::cli
