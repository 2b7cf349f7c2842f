// A file's beams and feed rotation, as the C interface's own Jones terms.

#include "bindings/c/boundary.hpp"
#include "skymodel/reader.hpp"

/// The C structs point into the other members.
struct skymodel_beams {
  struct Term {
    std::shared_ptr<const skymodel::JonesTerm> term;
    skymodel::JonesTerm::Properties properties;
    std::vector<skymodel_direction> facets = {};
  };

  std::vector<Term> held;
  std::vector<std::array<double, 4>> feed_angles;
  std::vector<skymodel_jones_term> terms;
  std::vector<skymodel_antenna> antennas;
};

namespace skymodel::c {
namespace {

io::FileOptions beam_options_from(const skymodel_beam_options& given) {
  const auto text = [](const char* it) { return std::string(it != nullptr ? it : ""); };
  io::FileOptions options = {
      .field = text(given.field),
      .windows = copied(given.windows, given.window_count, 1 << 20, "windows"),
      .data_column = text(given.data_column),
      .beam_mode = text(given.beam_mode),
      .beam_data = text(given.beam_data),
      .beam_interpolation = text(given.beam_interpolation),
      .beam_flip = text(given.beam_flip),
      .pointing = text(given.pointing),
      .feed_rotation = given.feed_rotation != 0};
  for (const char* beam : copied(given.beams, given.beam_count, 1 << 20, "beams"))
    options.beams.emplace_back(&required(beam, "a beam"));
  if (given.reserved != 0) fail(ErrorKind::usage, "the options' reserved field must be 0");
  return options;
}

int evaluate_held(const skymodel_jones_request* given, double* values, void* user) {
  return guarded([&] {
    const auto& held = *static_cast<const skymodel_beams::Term*>(user);
    const auto* const directions =
        reinterpret_cast<const std::array<double, 3>*>(given->directions);
    const JonesTerm::Request request = {
        given->time,
        {given->antennas, given->antennas + given->antenna_count},
        {directions, directions + given->direction_count},
        {given->frequencies, given->frequencies + given->frequency_count},
        given->tolerance};
    const JonesTerm::Table::Shape shape = {given->antenna_count, given->frequency_count,
                                           held.properties.scalar ? 1U : 4U,
                                           given->direction_count};
    held.term->evaluate(request, {reinterpret_cast<std::complex<double>*>(values), shape});
  });
}

void hold_terms(const JonesTerms& terms, skymodel_beams& beams) {
  for (const auto& term : terms) beams.held.push_back({term, term->properties()});
  for (skymodel_beams::Term& held : beams.held) {
    const JonesTerm::Properties& it = held.properties;
    for (const Facet& facet : it.facets) {
      const auto [ra, dec, frame] = facet.direction;
      held.facets.push_back({ra, dec, static_cast<int>(frame)});
    }
    beams.terms.push_back({sizeof(skymodel_jones_term), evaluate_held, &held, it.scalar,
                           it.same_for_all_antennas, it.constant_in_time, it.circular,
                           it.frequency_breaks.data(), it.frequency_breaks.size(),
                           held.facets.data(), held.facets.size()});
  }
}

void hold_feeds(const std::vector<Antenna>& antennas, skymodel_beams& beams) {
  for (const Antenna& antenna : antennas) {
    const auto [x, y, r, l] = antenna.feed_angles;
    beams.feed_angles.push_back({x, y, r, l});
  }
  for (const std::array<double, 4>& angles : beams.feed_angles) {
    skymodel_antenna& antenna = beams.antennas.emplace_back();
    antenna.size = sizeof antenna;
    antenna.feed_angles = angles.data();
  }
}

}  // namespace
}  // namespace skymodel::c

int skymodel_beams_create(skymodel_beams** beams, const char* visibilities,
                          const skymodel_beam_options* options) {
  using namespace skymodel;
  return c::guarded([&] {
    c::required(beams, "the beams' address") = nullptr;
    const io::Reader reader(&c::required(visibilities, "the path"),
                            c::beam_options_from(c::sized(options, "the options")));
    if (const std::size_t count = reader.observations().size(); count != 1) {
      fail(ErrorKind::usage,
           "{}: it has {} fields and sets of channels; choose one with `field` and `windows`",
           visibilities, count);
    }
    auto made = std::make_unique<skymodel_beams>();
    c::hold_terms(reader.observations().front().jones, *made);
    c::hold_feeds(reader.observations().front().antennas, *made);
    *beams = made.release();
  });
}

void skymodel_beams_destroy(skymodel_beams* beams) {
  delete beams;
}

int skymodel_beams_attach(const skymodel_beams* beams, skymodel_observation* observation) {
  using namespace skymodel;
  return c::guarded([&] {
    const skymodel_beams& given = c::required(beams, "the beams");
    c::sized(observation, "the observation");
    observation->jones = given.terms.data();
    observation->jones_count = given.terms.size();
    observation->antennas = given.antennas.data();
    observation->antenna_count = given.antennas.size();
  });
}
