#include "bindings/c/jones.hpp"

#include "core/base/limits.hpp"
#include "skymodel/gains.hpp"

namespace skymodel::c {
namespace {

std::vector<Facet> facets_from(const skymodel_direction* first, std::size_t count) {
  std::vector<Facet> facets;
  for (const skymodel_direction& it : copied(first, count, limits::components, "facets"))
    facets.push_back({direction_from(&it).value()});
  return facets;
}

class CallbackTerm : public JonesTerm {
 public:
  explicit CallbackTerm(const skymodel_jones_term& given)
      : evaluate_(&required(given.evaluate, "a Jones term's evaluate")),
        user_(given.user),
        properties_{.scalar = given.scalar != 0,
                    .same_for_all_antennas = given.same_for_all_antennas != 0,
                    .constant_in_time = given.constant_in_time != 0,
                    .circular = given.circular != 0,
                    .frequency_breaks = copied(given.frequency_breaks, given.frequency_break_count,
                                               limits::channels, "frequency_breaks"),
                    .facets = facets_from(given.facets, given.facet_count)} {}

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    const skymodel_jones_request given = {
        .size = sizeof given,
        .time = request.time,
        .antennas = request.antennas.data(),
        .antenna_count = request.antennas.size(),
        .directions = reinterpret_cast<const double*>(request.directions.data()),
        .direction_count = request.directions.size(),
        .frequencies = request.frequencies.data(),
        .frequency_count = request.frequencies.size(),
        .tolerance = request.tolerance};
    if (const int status = evaluate_(&given, reinterpret_cast<double*>(table.data), user_))
      fail(ErrorKind::input, "a Jones term failed: its evaluate returned {}", status);
  }

 private:
  skymodel_jones_evaluate evaluate_;
  void* user_;
  Properties properties_;
};

}  // namespace

JonesTerms jones_terms_from(const skymodel_jones_term* first, std::size_t count) {
  JonesTerms terms;
  for (const skymodel_jones_term& given : sized_array(first, count, "a Jones term"))
    terms.push_back(std::make_shared<CallbackTerm>(given));
  return terms;
}

std::shared_ptr<const JonesTerm> gains_from(const skymodel_gains* pointer) {
  const skymodel_gains given = sized(pointer, "the gains");
  if (given.reserved != 0) fail(ErrorKind::usage, "the gains' reserved field must be 0");
  const auto listed = [&](const void* first, std::size_t axis) {
    return first != nullptr ? given.shape[axis] : 0;
  };
  return jones_term_of(
      {.values = {reinterpret_cast<const std::complex<double>*>(given.values),
                  std::to_array(given.shape)},
       .times = copied(given.times, listed(given.times, 0), limits::components, "times"),
       .frequencies =
           copied(given.frequencies, listed(given.frequencies, 1), limits::channels, "frequencies"),
       .facets = facets_from(given.facets, listed(given.facets, 3)),
       .circular = given.circular != 0});
}

}  // namespace skymodel::c
