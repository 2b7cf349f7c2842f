#pragma once

#include "io/sky/model_file.hpp"
#include "pipeline/checks/warnings.hpp"
#include "pipeline/job.hpp"

namespace skymodel::io {

/// The sum of the models.
SkyModel joined(std::vector<ModelFile> models);

/// As choose_components(), and by apparent fluxes if the selection has a beam.
Warnings choose_components(std::vector<ModelFile>& models, const FileOptions& options,
                           const Selection& selection);

/// Converts the model to the frame of the selected fields, if they have only one.
void convert_for(ModelFile& model, const Selection& selection);

struct PreparedModel {
  SkyModel sky;
  std::vector<std::string> history;  ///< The lines that the output is to get.
  bool cuts_at_horizon = false;      ///< As in Strategy.
  bool chosen_by_place = false;      ///< As in ModelFile, and true of them all.
  /// The pixels of HEALPix maps that `sky` does not have.
  std::vector<std::shared_ptr<const SkyMap>> maps = {};
};

/// Applies the selectors, checks the models against the data and their history, and joins them.
/// Fills in what the summary says of the model. If the `output` is done, that is only `skipped`.
PreparedModel prepare_model(Operation operation, std::vector<ModelFile> models,
                            const Selection& selection, const FileOptions& options,
                            const JobOutput& output, const Warn& warn, Summary& summary);

/// The same, after checking the data and giving the selection its Jones terms.
PreparedModel prepare_job(Operation operation, std::vector<ModelFile> models, Selection& selection,
                          const FileOptions& options, const JobOutput& output, WarningLog& warnings,
                          Summary& summary);

/// Whether --skip-done finds the result that would get these lines.
bool is_done(const std::vector<std::string>& history, const Selection& selection,
             const FileOptions& options, const JobOutput& output);

}  // namespace skymodel::io
