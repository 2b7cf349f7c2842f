#pragma once

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "commands/image/beam_image.hpp"
#include "io/sky/model_file.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "pipeline/file_list.hpp"

namespace skymodel::cli {

/// Of subtract, add, predict and simulate.
Report report_operation(const io::Summary& summary, const Arguments& arguments);

/// The same for all of several inputs together, and then the main figures of each.
Report report_list(const io::Paths& inputs, const io::ListSummary& list,
                   const Arguments& arguments);

/// "vis.residual.h5", or "obs.ms, column RESIDUAL_DATA"
std::string output_text(const io::Summary& summary);

Report report_image(const commands::ImageSummary& summary, const Arguments& arguments);
Report report_beam_image(const commands::BeamImageSummary& summary, const Arguments& arguments);
Report report_air(const commands::AirSummary& summary, const Arguments& arguments);
Report report_conversion(const io::Summary& summary, const Arguments& arguments);
/// `check` also tries and times each GPU.
Report report_devices(bool check);

Report describe_visibilities(io::VisibilityFile& file);
Report describe_gains(const std::filesystem::path& path);
Report describe_model(const io::ModelFile& model);
/// A UVBeam, or a pattern that names eight cubes.
Report describe_beam(const std::filesystem::path& path);

}  // namespace skymodel::cli
