#pragma once

#include <vector>

namespace skymodel::io {

/// The least-squares polynomial of an order, for any values y at the points t: the coefficient of
/// t^k is the sum of weights[j][k] y[j]. The points are distinct, lie in [-1, 1] and are more than
/// the order.
std::vector<std::vector<double>> polynomial_weights(const std::vector<double>& t, int order);

}  // namespace skymodel::io
