// The CPAB warp without gradients. training/guide/cpab.py is its torch twin, and explains it.
#pragma once

#include <algorithm>
#include <cmath>

namespace betaalign {

// Where a point of [0, 1] is after a unit of time, given the velocities at the ends of equal cells.
inline float flow(float point, const float* velocities, int cells) {
    float place = point * cells, time = cells;
    int cell = std::clamp(int(place), 0, cells - 1);
    while (cell >= 0 && cell < cells) {
        float slope = velocities[cell + 1] - velocities[cell], speed = velocities[cell] + slope * (place - cell);
        if (speed == 0) return place / cells;
        bool steady = std::abs(slope) < 1e-4f;
        int edge = cell + (speed > 0);
        float growth = slope * time;
        float end = place + speed * (steady ? time : (std::exp(std::min(growth, 30.f)) - 1) / slope);
        if ((end - edge) * speed <= 0 || velocities[edge] * speed <= 0) return end / cells;
        time -= steady ? (edge - place) / speed : std::log(velocities[edge] / speed) / slope;
        place = edge;
        cell += speed > 0 ? 1 : -1;
    }
    return (place + time * velocities[cell < 0 ? 0 : cells]) / cells;
}

}  // namespace betaalign
