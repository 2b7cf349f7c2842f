#pragma once

#include "commands/report/comparison.hpp"
#include "commands/report/section.hpp"
#include "core/base/memory_budget.hpp"

namespace skymodel::commands {

class FitPlots;

/// Gathers the pictures of a subtraction while it runs.
class ReportData : public io::BlockObserver {
 public:
  explicit ReportData(const io::FileOptions& options);
  ~ReportData() override;

  void start(const io::Selection& selection, const SkyModel& sky, std::vector<Triple> uvw) override;
  void see(const io::Block& block, const io::BlockChannels& channels, const io::RowGroup& group,
           Model model) override;
  void see_gains(const std::filesystem::path& h5parm) override;
  std::vector<std::span<double>> close_sums() override;
  void finish() override;

  std::vector<SkyPicture> images;  ///< Before and after, or none.
  std::vector<Marker> marks;
  std::vector<std::string> notes;  ///< What the images leave out, in sentences.
  std::vector<Section> sections;

 private:
  /// Throws if there can be none.
  void start_images(const io::Selection& selection, const SkyModel& sky, const Coverage& coverage);

  JobMemory memory_;
  int threads_;
  double row_share_ = 1;
  const io::Description* file_ = nullptr;
  const io::Field* field_ = nullptr;
  std::size_t field_index_ = 0;
  std::optional<StokesRows> rows_;
  std::unique_ptr<FitPlots> plots_;
  std::optional<Comparison> comparison_;
  std::optional<Section> gains_;
};

}  // namespace skymodel::commands
