#include "bindings/c/jones.hpp"

#include "core/base/limits.hpp"

namespace skymodel::c {
namespace {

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
                                               limits::channels, "frequency_breaks")} {
    for (const skymodel_direction& it :
         copied(given.facets, given.facet_count, limits::components, "facets")) {
      properties_.facets.push_back({direction_from(&it).value()});
    }
  }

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

}  // namespace skymodel::c
