// The encoder of residue embeddings.
#include "encoder/encoder.hpp"

#include <map>

#include "bindings/arrays.hpp"
#include "parallel.hpp"

namespace betaalign {
namespace {

void require_layer(const Array<float>& weight, const Array<float>& bias, py::ssize_t inputs, py::ssize_t outputs) {
    require_shape(weight, {outputs, inputs}, "a layer has the wrong shape");
    require_shape(bias, {weight.shape(0)}, "a layer has the wrong shape");
    require(weight.size() > 0 && std::max(weight.shape(0), weight.shape(1)) <= 1 << 14, "a layer is too wide");
    for (auto& tensor : {weight, bias}) require_between(tensor, -1e6, 1e6, "a weight is out of range");
}

Linear make_linear(const Array<float>& weight, const Array<float>& bias) {
    require_layer(weight, bias, ANY, ANY);
    return Linear(weight.data(), bias.data(), weight.shape(1), weight.shape(0));
}

py::object apply_linear(const Linear& linear, const Array<float>& inputs) {
    require_shape(inputs, {ANY, linear.inputs}, "the layer reads other inputs");
    const py::ssize_t rows = inputs.shape(0);
    Array<float> outputs(Shape{rows + TILE_ROWS, linear.stride});
    {
        Unlocked unlocked;
        Rounded rounded;
        vectorised([&](auto lanes) {
            rounded.assign(inputs.data(), rows, linear.inputs, linear.inputs);
            linear.apply<false>(rounded, outputs.mutable_data(), lanes);
        });
    }
    return outputs[py::make_tuple(py::slice(0, rows, 1), py::slice(0, linear.outputs, 1))];
}

Encoder make_encoder(const std::map<std::string, Array<float>>& tensors, const std::vector<int>& dilations) {
    auto layer = [&](const std::string& name, py::ssize_t inputs, py::ssize_t outputs) {
        require(tensors.count(name + ".weight") && tensors.count(name + ".bias"), "a layer is missing");
        auto &weight = tensors.at(name + ".weight"), &bias = tensors.at(name + ".bias");
        require_layer(weight, bias, inputs, outputs);
        return std::pair(weight, bias);
    };
    auto linear = [&](const std::string& name, py::ssize_t inputs, py::ssize_t outputs) {
        const auto [weight, bias] = layer(name, inputs, outputs);
        return Linear(weight.data(), bias.data(), weight.shape(1), weight.shape(0));
    };
    const Linear first = linear("first", ANY, ANY);
    const int width = first.outputs;
    Encoder encoder{first, {}, linear("last", width, ANY)};
    for (int dilation : dilations) {
        const std::string name = "blocks." + std::to_string(encoder.blocks.size());
        if (!tensors.count(name + ".wide.weight")) break;
        require(dilation > 0 && dilation <= 1024, "a dilation is out of range");
        const auto [weight, bias] = layer(name + ".wide", Convolution::TAPS * width, ANY);
        const Convolution wide(weight.data(), bias.data(), width, weight.shape(0), dilation);
        encoder.blocks.push_back({wide, linear(name + ".back", wide.outputs(), width)});
    }
    return encoder;
}

std::vector<Array<float>> encode(const Encoder& encoder, const std::vector<Array<float>>& sequences, int threads) {
    std::vector<Array<float>> embeddings;
    std::vector<float*> tables;
    for (auto& features : sequences) {
        require_shape(features, {ANY, encoder.first.inputs}, "the encoder reads other features");
        require_between(features, -1e6, 1e6, "a feature is out of range");
        tables.push_back(embeddings.emplace_back(Shape{features.shape(0), encoder.last.outputs}).mutable_data());
    }
    {
        Unlocked unlocked;
        parallel_for<Encoding>(sequences.size(), threads, [&](Encoding& encoding, int row) {
            encoding.run(encoder, sequences[row].data(), sequences[row].shape(0), tables[row]);
        });
    }
    return embeddings;
}

}  // namespace

void bind_encoder(py::module_& module) {
    py::class_<Linear>(module, "Linear").def(py::init(&make_linear)).def("__call__", &apply_linear);
    py::class_<Encoder>(module, "Encoder")
        .def(py::init(&make_encoder))
        .def_property_readonly("features", [](const Encoder& encoder) { return encoder.first.inputs; })
        .def_property_readonly("channels", [](const Encoder& encoder) { return encoder.last.outputs; })
        .def("__call__", &encode);
}

}  // namespace betaalign
