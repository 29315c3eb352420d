#include "ksweep/graph/pivot/on_gpu.cuh"

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::pivot {
namespace {

constexpr unsigned most_word_nodes = 192;

// A thread fills a row of one word: that of an earlier neighbour of its root, or of a later one.
// All must be zero at first. Each pair of columns is tested once.
__global__ void fill_narrow_rows(Neighbourhoods all, EdgeTest test, bool later) {
  const Csr& rows = later ? all.lists.later : all.lists.earlier;
  for_each_arc(Team(1), rows, [&](Vertex root, EdgeIndex arc) {
    const VertexList columns = all.lists.earlier.neighbours(root);
    if (words_for(columns.size) != 1) return;
    auto* words = reinterpret_cast<unsigned long long*>(all.matrix(root).words);
    const auto i = static_cast<Vertex>(arc - rows.offsets[root]);
    Word bits = test.earlier_word(rows.targets[arc], later ? columns : columns.first(i));
    if (bits == 0) return;
    atomicOr(words + (later ? columns.size + i : i), bits);
    for (; !later && bits != 0; bits &= bits - 1) atomicOr(words + lowest_bit(bits), bit_of(i));
  });
}

// A team fills a longer row.
__global__ void fill_wide_rows(Neighbourhoods all, EdgeTest test, bool later) {
  const Team team;
  const Csr& rows = later ? all.lists.later : all.lists.earlier;
  for_each_arc(team, rows, [&](Vertex root, EdgeIndex arc) {
    const VertexList columns = all.lists.earlier.neighbours(root);
    if (columns.size <= word_bits) return;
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

Vertex count_heavy_roots(Run& run, const Neighbourhoods& all) {
  const auto tally = tally_over<1>(run, all.lists.earlier.vertex_count,
                                   [=] __device__(Vertex root, Tally<1> & own) {
                                     if (all.rows(root) > most_light_rows) own.largest = root + 1;
                                   });
  return static_cast<Vertex>(tally.largest);
}

unsigned teams_in_block(const Run& run) {
  return teams_per_block(static_cast<unsigned>(run.block().volume()));
}

// Room for the matrices, which every run fills anew.
struct Layout {
  Offsets offsets;
  DeviceArray<Word> words;
  Vertex most_columns, heavy_roots;

  Layout(Run& run, const SplitLists& lists)
      : offsets(lay_out(run, {lists})),
        words(offsets.total),
        most_columns(largest_degree(run, lists.earlier)),
        heavy_roots(count_heavy_roots(run, {lists})) {}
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
  heavy_roots_ = layout.heavy_roots;
  matrix_words_ = layout.words.size();

  const std::size_t teams = teams_in_block(run);
  const std::size_t affordable = run.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / teams;
  word_nodes_ = std::min<unsigned>((affordable - WarpSearch::bytes_for(0)) / sizeof(WordNode),
                                   most_word_nodes);
  launch_.shared_bytes = teams * WarpSearch::bytes_for(word_nodes_);
}

void GpuMemory::choose_grid(Run& run, unsigned resident_blocks) {
  const std::size_t teams = teams_in_block(run);
  launch_.grid = grid_within_memory(run, resident_blocks, teams * stacks().units() * sizeof(Node));
  team_count_ = launch_.grid.volume() * teams;
  stack_memory_.reserve(team_count_ * stacks().units());
  tasks_.reserve(queues().task_count());
  queue_words_.reserve(queues().word_count());
}

void GpuMemory::fill_matrices(Run& run) const {
  if (matrix_words_ == 0) return;
  check_cuda(cudaMemsetAsync(neighbourhoods_.words, 0, matrix_words_ * sizeof(Word), run.stream()));
  const Launch helper{.block = {8, 32}};
  for (const bool later : {false, true}) {
    if (later && neighbourhoods_.lists.later.arc_count == 0) break;
    run.launch(helper, fill_narrow_rows, neighbourhoods_, edge_test_, later);
    if (most_columns_ > word_bits) {
      run.launch(helper, fill_wide_rows, neighbourhoods_, edge_test_, later);
    }
  }
}

Round GpuMemory::first_round() const {
  return {.task_count = heavy_roots_, .team_count = team_count_, .counters = counters_.data()};
}

}  // namespace ksweep::graph::pivot
