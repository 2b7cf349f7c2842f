#include "core/telescope/beams/by_antenna.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/telescope/jones.hpp"

namespace skymodel {
namespace {

/// Copies an antenna's values, which may be scalars where `to` has matrices.
void copy_antenna(const JonesTerm::Table& from, std::size_t source, const JonesTerm::Table& to,
                  std::size_t target) {
  const std::size_t count = to.shape[3];
  const bool scalar = from.shape[2] == 1;
  for (std::size_t frequency = 0; frequency < to.shape[1]; ++frequency) {
    for (std::size_t element = 0; element < to.shape[2]; ++element) {
      auto* const row = &to(target, frequency, element, 0);
      if (scalar && (element == 1 || element == 2)) {
        std::fill_n(row, count, 0);
      } else {
        std::copy_n(&from(source, frequency, scalar ? 0 : element, 0), count, row);
      }
    }
  }
}

class ByAntenna : public JonesTerm {
 public:
  ByAntenna(JonesTerms terms, std::vector<std::size_t> choices)
      : terms_(std::move(terms)), choices_(std::move(choices)) {
    for (auto& term : terms_) {
      term = product_of({term});
      const Properties own = term->properties();
      properties_.scalar &= own.scalar;
      properties_.constant_in_time &= own.constant_in_time;
      std::ranges::copy(own.frequency_breaks, std::back_inserter(properties_.frequency_breaks));
      shared_.push_back(own.same_for_all_antennas);
    }
  }

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    JonesBuffer buffer;
    Request part = request;
    for (std::size_t choice = 0; choice < terms_.size(); ++choice) {
      std::vector<std::size_t> places;
      part.antennas.clear();
      for (std::size_t place = 0; place < request.antennas.size(); ++place) {
        if (choices_.at(request.antennas[place]) != choice) continue;
        if (places.empty() || !shared_[choice]) part.antennas.push_back(request.antennas[place]);
        places.push_back(place);
      }
      const Table own = buffer.evaluate(*terms_[choice], part);
      for (std::size_t index = 0; index < places.size(); ++index)
        copy_antenna(own, shared_[choice] ? 0 : index, table, places[index]);
    }
  }

 private:
  JonesTerms terms_;
  std::vector<std::size_t> choices_;
  std::vector<bool> shared_;
  Properties properties_ = {.scalar = true, .constant_in_time = true};
};

}  // namespace

std::shared_ptr<const JonesTerm> by_antenna(JonesTerms terms, std::vector<std::size_t> choices) {
  if (terms.size() == 1) return terms.front();
  return std::make_shared<ByAntenna>(std::move(terms), std::move(choices));
}

}  // namespace skymodel
