// The GAP suite's .sg and .wsg: a byte for "directed", the numbers of arcs and vertices and the
// offsets as int64, then each neighbour (and its weight) as int32. Unpadded and native-endian.
// A directed file repeats offsets and neighbours for the inverse graph.
#include <atomic>
#include <cstring>

#include "hash.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t header_bytes = 17;

template <class T>
T value_at(std::string_view bytes, size_t position) {
  T value;
  std::memcpy(&value, bytes.data() + position, sizeof value);
  return value;
}

class SerializedFile {
 public:
  explicit SerializedFile(std::string_view bytes) : bytes_(bytes) {
    if (bytes.size() < header_bytes) refuse({}, "too short for a .sg header; it is cut off");
    if (!starts_as_serialized(bytes)) {
      refuse({}, "no .sg header with at most {} vertices; the file is damaged or of another format",
             max_vertex_count);
    }
    directed = bytes[0] == 1;
    arcs = value_at<uint64_t>(bytes, 1);
    vertices = static_cast<Vertex>(value_at<uint64_t>(bytes, 9));
    has_weights = bytes.size() != length_with(4);
    if (has_weights && bytes.size() != length_with(8)) {
      refuse({},
             "the header declares {} vertices and {} arcs, which take {} bytes ({} with weights), "
             "but there are {}; the file is cut off or damaged",
             vertices, arcs, length_with(4), length_with(8), bytes.size());
    }
    if (vertices == 0) refuse({}, "the header declares no vertices");
  }

  EdgeIndex offset(Vertex v) const { return value_at<uint64_t>(bytes_, header_bytes + 8UL * v); }
  Vertex neighbour(EdgeIndex i) const { return value_at<Vertex>(bytes_, arc_position(i)); }
  int32_t weight(EdgeIndex i) const {
    return has_weights ? value_at<int32_t>(bytes_, arc_position(i) + 4) : 1;
  }

  bool directed = false;
  bool has_weights = false;
  Vertex vertices = 0;
  EdgeIndex arcs = 0;

 private:
  uint64_t length_with(uint64_t arc_bytes) const {
    return header_bytes + (directed ? 2 : 1) * (8 * (vertices + 1UL) + arc_bytes * arcs);
  }
  size_t arc_position(EdgeIndex i) const {
    return header_bytes + 8 * (vertices + 1UL) + (has_weights ? 8 : 4) * i;
  }

  std::string_view bytes_;
};

Array<EdgeIndex> read_offsets(const SerializedFile& file) {
  Array<EdgeIndex> offsets(file.vertices + 1UL);
  parallel_ranges(offsets.size(), [&](size_t begin, size_t end) {
    for (size_t v = begin; v < end; ++v) {
      offsets[v] = file.offset(v);
      if ((v == 0 ? offsets[v] != 0 : offsets[v] < file.offset(v - 1)) ||
          (v == file.vertices && offsets[v] != file.arcs)) {
        refuse({}, "the offset of vertex {} is out of order; the file is damaged", v);
      }
    }
  });
  return offsets;
}

// Refuses impossible arcs, and tells whether the lists already keep a Graph's rules.
bool is_clean(const SerializedFile& file, const Array<EdgeIndex>& offsets, bool weighted) {
  std::atomic<bool> tidy = true;
  std::atomic<uint64_t> total_imbalance = 0;
  parallel_ranges(file.vertices, [&](Vertex begin, Vertex end) {
    uint64_t sum = 0;
    for (Vertex v = begin; v < end; ++v) {
      int64_t previous = -1;
      for (EdgeIndex i = offsets[v]; i < offsets[v + 1]; ++i) {
        const Vertex to = file.neighbour(i);
        const int32_t weight = weighted ? file.weight(i) : 0;
        if (to >= file.vertices) {
          refuse({}, "vertex {} lists {}, past the last vertex; the file is damaged", v, to);
        }
        if (weight < 0) refuse({}, "the weight {} from {} to {} is negative", weight, v, to);
        if (to == v || to <= previous) tidy = false;
        previous = to;
        sum += imbalance(v, to, weight * 0x9e3779b97f4a7c15);
      }
    }
    total_imbalance += sum;
  });
  return tidy && (file.directed || total_imbalance == 0);
}

Graph copy_graph(const SerializedFile& file, Array<EdgeIndex> offsets, bool weighted) {
  Array<Vertex> neighbours(file.arcs);
  Array<Weight> weights(weighted ? file.arcs : 0);
  parallel_ranges(
      file.arcs,
      [&](EdgeIndex begin, EdgeIndex end) {
        for (EdgeIndex i = begin; i < end; ++i) neighbours[i] = file.neighbour(i);
        for (EdgeIndex i = begin; weighted && i < end; ++i) weights[i] = file.weight(i);
      },
      1 << 19);
  return {std::move(offsets), std::move(neighbours), std::move(weights), file.directed};
}

std::vector<EdgeBatch> list_arcs(const SerializedFile& file, const Array<EdgeIndex>& offsets,
                                 bool weighted) {
  EdgeCollector collector(weighted);
  parallel_ranges(file.vertices, [&](Vertex begin, Vertex end) {
    EdgeSink& sink = collector.sink();
    for (Vertex v = begin; v < end; ++v) {
      for (EdgeIndex i = offsets[v]; i < offsets[v + 1]; ++i) {
        sink.add(v, file.neighbour(i), file.weight(i));
      }
    }
  });
  return collector.take();
}

}  // namespace

bool starts_as_serialized(std::string_view bytes) {
  return bytes.size() >= header_bytes && (bytes[0] == 0 || bytes[0] == 1) &&
         value_at<uint64_t>(bytes, 1) < uint64_t{1} << 48 &&
         value_at<uint64_t>(bytes, 9) <= max_vertex_count;
}

RawGraph read_serialized(std::string_view bytes, const LoadOptions& options) {
  const SerializedFile file(bytes);
  RawGraph raw{.names = {.count = file.vertices},
               .report = {.format = file.has_weights ? "GAP .wsg" : "GAP .sg"},
               .undirected = !file.directed,
               .has_arcs = file.directed,
               .has_weights = file.has_weights,
               .lists_both_ends = !file.directed};
  Array<EdgeIndex> offsets = read_offsets(file);
  const bool clean = is_clean(file, offsets, options.weighted);
  if (!clean) raw.report.notes.emplace_back("its lists were unsorted, repeated or one-sided");
  if (clean && (options.directed || options.follows_arcs || !file.directed)) {
    raw.clean = copy_graph(file, std::move(offsets), options.weighted);
  } else {
    raw.batches = list_arcs(file, offsets, options.weighted);
  }
  return raw;
}

}  // namespace ksweep::graph
