#include "core/telescope/jones.hpp"

#include <algorithm>
#include <iterator>

namespace skymodel {
namespace {

class Product : public JonesTerm {
 public:
  explicit Product(JonesTerms terms) : terms_(std::move(terms)) {
    for (const auto& term : terms_) {
      const Properties own = term->properties();
      properties_.scalar &= own.scalar;
      properties_.same_for_all_antennas &= own.same_for_all_antennas;
      properties_.constant_in_time &= own.constant_in_time;
      std::ranges::copy(own.frequency_breaks, std::back_inserter(properties_.frequency_breaks));
    }
  }

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    JonesBuffer buffer;
    for (const auto& term : terms_) {
      const Table own = buffer.evaluate(*term, request);
      const bool circular = term->properties().circular;
      const bool first = &term == &terms_.front();
      for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
        for (std::size_t frequency = 0; frequency < table.shape[1]; ++frequency) {
          for (std::size_t direction = 0; direction < table.shape[3]; ++direction) {
            Jones value = matrix_in(own, antenna, frequency, direction);
            if (circular) value = linear_from_circular(value);
            if (!first) value = value * matrix_in(table, antenna, frequency, direction);
            put_matrix(table, antenna, frequency, direction, value);
          }
        }
      }
    }
  }

 private:
  JonesTerms terms_;
  Properties properties_ = {
      .scalar = true, .same_for_all_antennas = true, .constant_in_time = true};
};

}  // namespace

Jones inverse(const Jones& a) {
  const std::complex<double> determinant = a.xx * a.yy - a.xy * a.yx;
  return {a.yy / determinant, -a.xy / determinant, -a.yx / determinant, a.xx / determinant};
}

Jones linear_from_circular(const Jones& a) {
  return undo_circular_feeds * a * circular_feeds;
}

Jones circular_from_linear(const Jones& a) {
  return circular_feeds * a * undo_circular_feeds;
}

JonesTerm::Table JonesBuffer::evaluate(const JonesTerm& term, const JonesTerm::Request& request) {
  const JonesTerm::Table::Shape shape = {request.antennas.size(), request.frequencies.size(),
                                         term.properties().scalar ? 1U : 4U,
                                         request.directions.size()};
  const std::size_t size = shape[0] * shape[1] * shape[2] * shape[3];
  if (values_.size() < size) values_.resize(size);
  const JonesTerm::Table table(values_.data(), shape);
  if (size > 0) term.evaluate(request, table);
  return table;
}

std::shared_ptr<const JonesTerm> product_of(const JonesTerms& terms) {
  if (terms.size() == 1 && !terms.front()->properties().circular) return terms.front();
  return std::make_shared<Product>(terms);
}

}  // namespace skymodel
