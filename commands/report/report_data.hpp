#pragma once

#include "commands/report/comparison.hpp"
#include "commands/report/curves.hpp"
#include "commands/report/gain_plots.hpp"

namespace skymodel::commands {

/// Gathers the pictures of a subtraction while it runs.
class ReportData : public io::BlockObserver {
 public:
  explicit ReportData(const io::FileOptions& options);

  void start(const io::Selection& selection, const SkyModel& sky, std::vector<Triple> uvw) override;
  void see(const io::Block& block, const io::BlockChannels& channels, const io::RowGroup& group,
           Model model) override;
  void see_gains(const std::filesystem::path& h5parm) override { gains = plot_gains(h5parm); }
  std::vector<std::span<double>> close_sums() override;
  void finish() override;

  std::vector<SkyPicture> images;  ///< Before and after, or none.
  std::vector<Marker> marks;
  std::vector<Plot> plots;
  std::vector<std::string> notes;  ///< What the pictures leave out, in sentences.
  GainPlots gains;

 private:
  std::size_t memory_;
  int threads_;
  double row_share_ = 1;
  const io::Field* field_ = nullptr;
  std::size_t field_index_ = 0;
  std::optional<Intensities> rows_;
  std::optional<Curves> curves_;
  std::optional<Comparison> comparison_;
};

}  // namespace skymodel::commands
