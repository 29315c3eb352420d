// The disjoint sets work on the CPU too; this name stays for the plugins that include it.
#pragma once

#include "ksweep/graph/union_find.hpp"
