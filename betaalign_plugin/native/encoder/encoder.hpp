// Inference for the network of training/embeddings/network.py: residual blocks of dilated convolutions.
#pragma once

#include "encoder/linear.hpp"

namespace betaalign {

struct Encoder {
    struct Block {
        int dilation;
        Linear wide, back;
    };

    Linear first;
    std::vector<Block> blocks;
    Linear last;
};

// The tables of one thread.
class Encoding {
public:
    // From residues by features to residues by channels.
    void run(const Encoder& encoder, const float* features, int residues, float* embeddings) {
        length = residues;
        const int width = encoder.first.outputs, stride = encoder.first.stride;
        vectorised([&](auto lanes) {
            encoder.first.add(rounded(features, encoder.first.inputs, encoder.first), cleared(values, stride), lanes);
            for (auto& [dilation, wide, back] : encoder.blocks) {
                wide.add(normalised(width, stride, dilation), cleared(hidden, wide.stride), lanes);
                for (float& value : hidden) value = greater(value, 0.f);
                back.add(rounded(hidden.data(), wide.stride, back), values.data(), lanes);
            }
            encoder.last.add(normalised(width, stride, 0), cleared(hidden, encoder.last.stride), lanes);
        });
        for (size_t i = 0, channels = encoder.last.outputs; i < size_t(length); ++i)
            std::copy_n(&hidden[i * encoder.last.stride], channels, embeddings + i * channels);
    }

private:
    int length = 0;
    std::vector<float> values, hidden, units;
    std::vector<int16_t> integers;

    float* cleared(std::vector<float>& table, int stride) const {
        table.assign(size_t(length + TILE_ROWS) * stride, 0.f);
        return table.data();
    }

    // With `margin` rows of zeros on either side.
    Linear::Input rounded(const float* table, int stride, int count, int margin) {
        const size_t size = count + count % 2;
        integers.assign((length + TILE_ROWS + 2 * margin) * size, 0);
        units.resize(length + TILE_ROWS);
        for (size_t i = 0; i < size_t(length); ++i)
            units[i] = quantise(table + i * stride, count, INPUT_LENGTH, &integers[(margin + i) * size]);
        return {&integers[margin * size], units.data(), length, margin};
    }

    Linear::Input rounded(const float* table, int stride, const Linear& layer) {
        return rounded(table, stride, layer.inputs, 0);
    }

    // Rounding gives all rows one length, so the root mean square normalisation only sets their unit.
    Linear::Input normalised(int width, int stride, int dilation) {
        const Linear::Input input = rounded(values.data(), stride, width, dilation);
        std::fill(units.begin(), units.end(), std::sqrt(float(width)) / INPUT_LENGTH);
        return input;
    }
};

}  // namespace betaalign
