#include "output.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

// Members can be packed side by side, and one after another they are one gzip file.
std::string gzip_member(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, 3, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::runtime_error("zlib failed");
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

Output::Output(const std::string& path)
    : file_(path), gzipped_(lower_case(path).ends_with(".gz")) {}

void Output::write(std::string_view bytes) {
  if (!gzipped_) return file_.write(bytes);
  constexpr size_t member_bytes = 1 << 20;
  std::vector<std::string> members((bytes.size() + member_bytes - 1) / member_bytes);
  parallel_for(members.size(), [&](size_t i) {
    members[i] = gzip_member(bytes.substr(i * member_bytes, member_bytes));
  });
  for (const std::string& member : members) file_.write(member);
}

void Output::write_vertices(const Graph& graph,
                            const std::function<void(Vertex, std::string&)>& print) {
  constexpr size_t pieces_at_once = 64;
  constexpr EdgeIndex items_per_piece = 1 << 15;
  std::vector<std::string> pieces(pieces_at_once);
  std::string all;
  for (Vertex next = 0; next < graph.vertex_count();) {
    std::vector<Vertex> starts = {next};
    while (starts.size() <= pieces_at_once && next < graph.vertex_count()) {
      for (EdgeIndex items = 0; items < items_per_piece && next < graph.vertex_count(); ++next) {
        items += 1 + graph.degree(next);
      }
      starts.push_back(next);
    }
    parallel_for(starts.size() - 1, [&](size_t i) {
      std::string text = std::move(pieces[i]);  // off the cache line that the other pieces share
      text.clear();
      for (Vertex v = starts[i]; v < starts[i + 1]; ++v) print(v, text);
      pieces[i] = std::move(text);
    });
    all.clear();
    for (size_t i = 0; i + 1 < starts.size(); ++i) all += pieces[i];
    write(all);
  }
}

}  // namespace ksweep::graph
