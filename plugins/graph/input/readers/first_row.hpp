// A table's first row may be no edge, but the numbers of vertices and edges, or a header. Only the
// whole graph shows that.
#pragma once

#include "edges.hpp"
#include "readers/columns.hpp"

namespace ksweep::graph {

// Whether the first row, which `raw` holds as an edge, counts the rest. If that is unclear, it
// asks, unless the user has answered by naming the columns.
bool counts_the_rest(const Layout& layout, const RawGraph& raw, bool is_answered);

// Checks `layout.sizes` against the graph, and adds the isolated vertices that they declare.
void apply_sizes(const Layout& layout, RawGraph& raw);

// Asks, or else adds a note, if the first row may be a header.
void doubt_first_row(const Layout& layout, const Columns& columns, RawGraph& raw, bool is_answered);

}  // namespace ksweep::graph
