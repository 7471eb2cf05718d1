// NumPy arrays in and out, and the checks on them.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <vector>

namespace betaalign {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Shape = std::vector<py::ssize_t>;
using Unlocked = py::gil_scoped_release;
constexpr py::ssize_t ANY = -1;

inline void require(bool condition, const char* message) {
    if (!condition) throw py::value_error(message);
}

inline void require_shape(const py::array& array, const Shape& shape, const char* message) {
    require(size_t(array.ndim()) == shape.size(), message);
    for (size_t axis = 0; axis < shape.size(); ++axis)
        require(shape[axis] == ANY || shape[axis] == array.shape(axis), message);
}

template <class T>
void require_between(const Array<T>& array, double least, double most, const char* message) {
    using Bound = std::conditional_t<std::is_integral_v<T>, std::common_type_t<T, int>, T>;
    const Bound low = least, high = most;
    const T* values = array.data();
    int outside = 0;  // counted to the end, so that the loop is vectorised
    for (py::ssize_t k = 0, size = array.size(); k < size; ++k) outside |= !(values[k] >= low) | !(values[k] <= high);
    require(!outside, message);
}

inline bool rises(const std::vector<int>& values) {
    return std::adjacent_find(values.begin(), values.end(), std::greater_equal<>()) == values.end();
}

inline void require_breaks(const std::vector<int>& breaks, int length) {
    require(rises(breaks), "breaks must rise");
    require(breaks.empty() || (breaks.front() >= 0 && breaks.back() <= length), "a break is outside its row");
}

inline void require_states(int states) {
    require(states > 0 && states <= 32 && states % 4 == 0, "the states must come in fours");
}

template <class T>
std::vector<T> vector_of(const Array<T>& array) {
    return {array.data(), array.data() + array.size()};
}

template <class T>
Array<T> array_of(const std::vector<T>& values) {
    return Array<T>(values.size(), values.data());
}

template <class T>
py::list arrays_of(const std::vector<std::vector<T>>& rows) {
    py::list arrays;
    for (auto& row : rows) arrays.append(array_of(row));
    return arrays;
}

template <class T>
Array<T> zeros(const Shape& shape) {
    Array<T> array(shape);
    std::fill_n(array.mutable_data(), array.size(), T{});
    return array;
}

}  // namespace betaalign
