// The code that is tuned. The plugin and the application share it.
#pragma once

#include <algorithm>
#include <cstddef>

// Turns an n by n matrix round, a square of `Tile` rows and columns at a time.
template <std::size_t Tile>
void transpose(const float* from, float* to, std::size_t n) {
  for (std::size_t top = 0; top < n; top += Tile) {
    for (std::size_t left = 0; left < n; left += Tile) {
      for (std::size_t row = top; row < std::min(top + Tile, n); ++row) {
        for (std::size_t column = left; column < std::min(left + Tile, n); ++column) {
          to[column * n + row] = from[row * n + column];
        }
      }
    }
  }
}
