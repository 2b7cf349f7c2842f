#pragma once

#include "commands/air/volume.hpp"
#include "io/output/pending_file.hpp"

namespace skymodel::commands {

/// Straight up from a pixel of the screen, which has one for each of the grid's columns of cells.
Ray zenith_ray(const Weather& weather, std::size_t pixel);

/// The zenith delay over the ground: a PNG of one time, or a FITS cube of them all.
class ScreenOutput {
 public:
  ScreenOutput(const io::Destination& destination, const Weather& weather,
               const std::vector<double>& times);
  ~ScreenOutput();

  /// How many of the times it takes, from the first.
  static std::size_t planes(const std::filesystem::path& path, std::size_t times);

  void write(std::size_t plane, std::span<double> delays);
  void close();
  /// Nothing appears until this.
  void commit() { file_.commit(); }

 private:
  class Cube;

  Weather weather_;
  io::PendingFile file_;
  std::unique_ptr<Cube> cube_;
};

}  // namespace skymodel::commands
