// Inference for the network of training/embeddings/network.py: residual blocks of dilated convolutions.
#pragma once

#include "encoder/convolution.hpp"

namespace betaalign {

struct Encoder {
    struct Block {
        Convolution wide;
        Linear back;
    };

    Linear first;
    std::vector<Block> blocks;
    Linear last;
};

// The tables of one thread.
class Encoding {
public:
    // From residues by features to residues by channels.
    void run(const Encoder& encoder, const float* features, int length, float* embeddings) {
        const Linear &first = encoder.first, &last = encoder.last;
        make_room(values, size_t(length + TILE_ROWS) * first.stride);
        make_room(channels, size_t(length + TILE_ROWS) * last.stride);
        factors.resize(length);
        vectorised([&](auto lanes) {
            rounded.assign(features, length, first.inputs, first.inputs);
            first.apply<false>(rounded, values.data(), lanes);
            for (auto& [wide, back] : encoder.blocks) {
                normalise(first);
                wide.apply(values.data(), first.stride, factors, scratch, rounded, lanes);
                back.template apply<true>(rounded, values.data(), lanes);
            }
            normalise(first);
            rounded.assign(values.data(), length, first.stride, last.inputs);
            for (int i = 0; i < length; ++i) rounded.units[i] *= factors[i];
            last.apply<false>(rounded, channels.data(), lanes);
        });
        for (size_t i = 0; i < size_t(length); ++i)
            std::copy_n(&channels[i * last.stride], last.outputs, embeddings + i * last.outputs);
    }

private:
    AlignedVector<float> values, channels;
    std::vector<float> factors;  // that give each residue's values a root mean square of 1
    Rounded rounded;
    Convolution::Scratch scratch;

    void normalise(const Linear& first) {
        for (size_t i = 0; i < factors.size(); ++i)
            factors[i] = std::sqrt(float(first.outputs)) / norm_of(&values[i * first.stride], first.outputs);
    }
};

}  // namespace betaalign
