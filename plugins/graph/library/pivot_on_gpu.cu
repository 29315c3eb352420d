#include "ksweep/graph/pivot/on_gpu.cuh"

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::pivot {
namespace {

// A team fills one row: that of an earlier neighbour of its root, or of a later one.
__global__ void fill_rows(Neighbourhoods all, EdgeTest test, bool later) {
  const Team team;
  const Csr& rows = later ? all.lists.later : all.lists.earlier;
  for_each_arc(team, rows, [&](Vertex root, EdgeIndex arc) {
    const VertexList columns = all.lists.earlier.neighbours(root);
    const BitMatrix matrix = all.matrix(root);
    const auto row = static_cast<Vertex>(arc - rows.offsets[root]) + (later ? columns.size : 0);
    auto* bytes = reinterpret_cast<std::uint8_t*>(matrix.row(row));
    for (const unsigned i : team.share<unsigned>(matrix.stride * sizeof(Word))) {
      bytes[i] = test.row_byte(rows.targets[arc], columns, i);
    }
  });
}

Offsets lay_out(Run& run, const Neighbourhoods& all) {
  return offsets_from_sizes(run, all.lists.earlier.vertex_count,
                            [=] __device__(Vertex root) { return all.size(root); });
}

// Room for the matrices, which every run fills anew.
struct Layout {
  Offsets offsets;
  DeviceArray<Word> words;
  Vertex most_columns;

  Layout(Run& run, const SplitLists& lists)
      : offsets(lay_out(run, {lists})),
        words(offsets.total),
        most_columns(largest_degree(run, lists.earlier)) {}
};

}  // namespace

GpuMemory::GpuMemory(Run& run, const SplitLists& lists)
    : edge_test_(make_edge_test(run, lists.earlier)),
      stack_memory_(run.shared<Scratch<Node>>()),
      tasks_(run.shared<Scratch<Task>>()),
      queue_words_(run.shared<Scratch<Word>>()) {
  const auto& layout = run.shared<Layout>(run, lists);
  neighbourhoods_ = {lists, layout.offsets.starts.data(), layout.words.data()};
  most_columns_ = layout.most_columns;
}

void GpuMemory::choose_grid(Run& run, unsigned resident_blocks) {
  const std::size_t teams = teams_per_block(run.block());
  grid_ = grid_within_memory(run, resident_blocks, teams * stacks().units() * sizeof(Node));
  team_count_ = grid_.volume() * teams;
  stack_memory_.reserve(team_count_ * stacks().units());
  tasks_.reserve(queues().task_count());
  queue_words_.reserve(queues().word_count());
}

void GpuMemory::fill_matrices(Run& run) const {
  const Launch helper{.block = {8, 32}};
  run.launch(helper, fill_rows, neighbourhoods_, edge_test_, false);
  if (neighbourhoods_.lists.later.arc_count > 0) {
    run.launch(helper, fill_rows, neighbourhoods_, edge_test_, true);
  }
}

Round GpuMemory::first_round() const {
  return {.task_count = neighbourhoods_.lists.earlier.vertex_count,
          .team_count = team_count_,
          .counters = counters_.data()};
}

}  // namespace ksweep::graph::pivot
