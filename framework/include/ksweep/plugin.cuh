// The C++ SDK, and helpers for device code.
#pragma once

#include "plugin.hpp"
#include "sdk/device.cuh"
