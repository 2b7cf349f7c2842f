#include "commands/air/screen.hpp"

#include <map>

#include <fitsio.h>

#include "commands/drawing/canvas.hpp"
#include "commands/drawing/ticks.hpp"
#include "commands/image/image_output.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::commands {
namespace {

std::string screen_png(const Weather& weather, std::span<const double> delays) {
  const air::Shape& grid = weather.grid;
  const double zoom = 512.0 / std::max(grid.columns, grid.rows);
  const int width = static_cast<int>(std::ceil(grid.columns * zoom));
  const int height = static_cast<int>(std::ceil(grid.rows * zoom));
  constexpr int left = 84;
  constexpr int top = 24;
  constexpr int bar_height = 512;
  const int bar = left + width + 16;
  Canvas canvas(bar + 112, top + bar_height + 62);

  const auto [least, most] = std::ranges::minmax(delays);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double delay = delays[y * grid.rows / height * grid.columns + x * grid.columns / width];
      canvas.colour(left + x, top + height - 1 - y, (delay - least) / (most - least));
    }
  }
  for (int y = 0; y < bar_height; ++y) {
    for (int x = 0; x < 18; ++x) canvas.colour(bar + x, top + y, 1 - (y + 0.5) / bar_height);
  }

  // `outward` is from the axis to its labels.
  const auto draw_scale = [&](Point start, Point end, double low, double high, Point outward) {
    for (const double tick : round_ticks(low, high)) {
      const Point foot = start + (end - start) * (tick - low) / (high - low);
      canvas.line(foot, foot + 6.0 * outward);
      canvas.text(fmt::format("{:g}", tick), foot + Point(11 * outward.real(), 19 * outward.imag()),
                  (1 - outward.real()) / 2);
    }
  };
  const double half_cell = weather.cell / 2;
  const Ray first = zenith_ray(weather, 0);
  const Ray last = zenith_ray(weather, delays.size() - 1);
  const Point origin(left - 1, top + height);
  draw_scale(origin, origin + Point(width, 0), (first.east - half_cell) / 1e3,
             (last.east + half_cell) / 1e3, {0, 1});
  draw_scale(origin, origin - Point(0, height), (first.north - half_cell) / 1e3,
             (last.north + half_cell) / 1e3, {-1, 0});
  draw_scale(Point(bar + 18, top + bar_height), Point(bar + 18, top), least * 1e12, most * 1e12,
             {1, 0});
  canvas.text("East (km)", origin + Point(width / 2.0, 44), 0.5);
  canvas.text("North (km)", Point(24, top + height / 2.0), 0.5, true);
  canvas.text("Zenith delay (ps)", Point(bar + 92, top + bar_height / 2.0), 0.5, true);
  return canvas.to_png();
}

std::size_t screen_pixels(const Weather& weather) {
  return weather.grid.cells() / weather.grid.layers;
}

}  // namespace

Ray zenith_ray(const Weather& weather, std::size_t pixel) {
  const auto [y, x] = std::div(static_cast<int>(pixel), weather.grid.columns);
  const int east = x - weather.grid.columns / 2;
  const int north = y - weather.grid.rows / 2;
  return {east * weather.cell, north * weather.cell};
}

class ScreenOutput::Cube {
 public:
  Cube(const io::PendingFile& file, const Weather& weather, const std::vector<double>& times)
      : file_(file) {
    std::array<long long, 3> shape = {weather.grid.columns, weather.grid.rows, std::ssize(times)};
    // CFITSIO creates only files that do not exist, so it is given an empty image to enlarge.
    file.write(0,
               fmt::format("SIMPLE  = {:>20}{:50}BITPIX  = {:>20}{:50}NAXIS   = {:>20}{:50}{:2640}",
                           'T', "", -32, "", 0, "", "END"));
    fits_open_diskfile(&fits_, file.short_path().c_str(), READWRITE, &status_);
    if (status_ != 0) file_.fail_to_write();
    fits_resize_imgll(fits_, FLOAT_IMG, shape.size(), shape.data(), &status_);
    const Ray corner = zenith_ray(weather, 0);
    for (const auto& [key, text] : std::map<std::string, const char*>{{"BUNIT", "s"},
                                                                      {"CTYPE1", "EAST"},
                                                                      {"CTYPE2", "NORTH"},
                                                                      {"CUNIT1", "m"},
                                                                      {"CUNIT2", "m"}}) {
      fits_write_key_str(fits_, key.c_str(), text, nullptr, &status_);
    }
    for (const auto& [key, number] :
         std::map<std::string, double>{{"CRPIX1", 1},
                                       {"CRPIX2", 1},
                                       {"CRVAL1", corner.east},
                                       {"CRVAL2", corner.north},
                                       {"CDELT1", weather.cell},
                                       {"CDELT2", weather.cell},
                                       {"MJD-OBS", times.front() / io::seconds_in_a_day}}) {
      fits_write_key_dbl(fits_, key.c_str(), number, 16, nullptr, &status_);
    }
  }
  Cube(const Cube&) = delete;
  Cube& operator=(const Cube&) = delete;
  ~Cube() {
    if (fits_ != nullptr) fits_close_file(fits_, &status_);
  }

  void write(std::size_t plane, std::span<double> delays) {
    fits_write_img_dbl(fits_, 1, static_cast<long long>(plane * delays.size()) + 1,
                       std::ssize(delays), delays.data(), &status_);
    if (status_ != 0) file_.fail_to_write();
  }

  void close() {
    if (fits_close_file(std::exchange(fits_, nullptr), &status_) != 0) file_.fail_to_write();
  }

 private:
  const io::PendingFile& file_;
  fitsfile* fits_ = nullptr;
  int status_ = 0;  ///< Once it is not 0, CFITSIO's routines do nothing but close.
};

ScreenOutput::ScreenOutput(const io::Destination& destination, const Weather& weather,
                           const std::vector<double>& times)
    : weather_(weather),
      file_(destination,
            is_png(destination.path) ? 0 : sizeof(float) * screen_pixels(weather) * times.size()) {
  if (!is_png(destination.path)) cube_ = std::make_unique<Cube>(file_, weather, times);
}

ScreenOutput::~ScreenOutput() = default;

std::size_t ScreenOutput::planes(const std::filesystem::path& path, std::size_t times) {
  if (path.empty()) return 0;
  return is_png(path) ? 1 : times;
}

void ScreenOutput::write(std::size_t plane, std::span<double> delays) {
  cube_ ? cube_->write(plane, delays) : file_.write(0, screen_png(weather_, delays));
}

void ScreenOutput::close() {
  if (cube_) cube_->close();
}

}  // namespace skymodel::commands
