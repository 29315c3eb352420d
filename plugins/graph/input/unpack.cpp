#include "unpack.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "readers/readers.hpp"
#include "readers/text.hpp"
#include "streams.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t piece_bytes = 1 << 20;
constexpr size_t free_megabytes = 64;
constexpr size_t most_growth = 250;
constexpr int most_layers = 3;
constexpr size_t most_names_shown = 8;

// How likely a file of an archive is to be its graph.
enum class Likelihood { none, vertex_table, table, edges, main_file };

Likelihood likelihood_of(const std::string& member) {
  const std::filesystem::path path = lower_case(member);
  const std::string name = path.filename();
  const std::string extension = format_extension(name);
  const auto starts = [&](auto... words) { return (name.starts_with(words) || ...); };
  const auto has = [&](auto... words) { return ((name.find(words) != std::string::npos) || ...); };
  const auto ends = [&](auto... extensions) { return ((extension == extensions) || ...); };
  // KONECT and SuiteSparse put side files beside these.
  if (starts("out.") || name == path.parent_path().filename().string() + ".mtx")
    return Likelihood::main_file;
  if (starts(".", "readme", "license", "licence", "meta.", "ent.", "rel.") ||
      ends(".html", ".md", ".pdf", ".png", ".jpg", ".xml", ".rels", ".json", ".npy", ".py", ".bib"))
    return Likelihood::none;
  if (names_graph_format(extension)) return Likelihood::edges;
  if (has("node", "vert", "label", "feat", "attr", "type", "num-")) return Likelihood::vertex_table;
  return has("edge", "link") ? Likelihood::edges : Likelihood::table;
}

class Unpacker {
 public:
  Unpacker(size_t stored_bytes, size_t limit) : stored_bytes_(stored_bytes), limit_(limit) {}

  Unpacked unpack_layer(std::string_view packed) {
    packed_bytes_ = packed.size();
    if (!is_compressed(packed)) {
      const std::unique_ptr<Archive> archive = open_archive(packed);
      return choose_file(*archive, *archive);
    }
    const std::unique_ptr<Stream> stream = decompress(packed);
    Array<char> bytes;
    bytes.reserve(std::min(likely_length(packed), limit_) + piece_bytes);
    while (bytes.size() < 512 && append_piece(*stream, bytes)) {
    }
    if (is_tar({bytes.data(), bytes.size()})) return unpack_tar(*stream, std::move(bytes));
    append_rest(*stream, *stream, bytes);
    return {std::move(bytes)};
  }

 private:
  // gzip ends with the length modulo 2^32. Other bytes there must not reserve gigabytes.
  static size_t likely_length(std::string_view packed) {
    uint32_t length = 0;
    if (packed.size() >= 4) std::memcpy(&length, packed.data() + packed.size() - 4, 4);
    return std::clamp<size_t>(length, packed.size(), packed.size() * 8);
  }

  static bool append_piece(Stream& stream, Array<char>& bytes) {
    const size_t filled = bytes.size();
    bytes.resize(filled + piece_bytes);
    bytes.resize(filled + stream.read({bytes.data() + filled, piece_bytes}));
    return bytes.size() > filled;
  }

  // Against the part that has been read, so that a long bomb is refused as soon as a short one.
  void refuse_bomb(size_t unpacked, const Stream& outermost) const {
    const double share_read =
        static_cast<double>(outermost.consumed()) / static_cast<double>(packed_bytes_);
    const auto allowance = static_cast<size_t>(share_read * most_growth * stored_bytes_);
    if (unpacked <= (free_megabytes << 20) + allowance) return;
    refuse({},
           "it unpacks to over {} MiB plus {} times its size, which is the limit; if it is a "
           "graph, unpack it yourself",
           free_megabytes, most_growth);
  }

  void append_rest(Stream& stream, const Stream& outermost, Array<char>& bytes) const {
    while (bytes.size() <= limit_ && append_piece(stream, bytes))
      refuse_bomb(bytes.size(), outermost);
  }

  Unpacked unpack_tar(Stream& stream, Array<char> piece) const {
    size_t total = 0;
    const auto next_piece = [&] {
      if (total > 0) {
        piece.clear();
        append_piece(stream, piece);
      }
      refuse_bomb(total += piece.size(), stream);
      return std::string_view(piece.data(), piece.size());
    };
    Unpacked chosen = choose_file(*open_tar(next_piece), stream);
    // The checksum comes last.
    while (chosen.bytes.size() <= limit_ && !next_piece().empty()) {
    }
    return chosen;
  }

  // In one pass, keeping only the likeliest file so far.
  Unpacked choose_file(Archive& archive, const Stream& outermost) const {
    Unpacked chosen;
    Likelihood best = Likelihood::none;
    TextList equals;
    while (const std::optional<std::string> member = archive.next_file()) {
      if (*member == "[Content_Types].xml" || *member == "mimetype")
        refuse({}, "this is a spreadsheet or a document; save the table as CSV");
      const Likelihood likelihood = likelihood_of(*member);
      if (likelihood > best) {
        best = likelihood;
        equals.clear();
        chosen = {.member = *member};
        append_rest(archive, outermost, chosen.bytes);
        if (chosen.bytes.size() > limit_) return chosen;
      }
      if (likelihood == best && equals.size() < most_names_shown) equals.push_back(shown(*member));
    }
    if (best == Likelihood::none) {
      refuse({}, "no file in the archive ({}) is a graph that can be read; save an edge list",
             join(equals, ", "));
    }
    if (equals.size() > 1) {
      refuse({}, "the archive may hold several graphs ({}); unpack the one that you want",
             join(equals, ", "));
    }
    return chosen;
  }

  size_t stored_bytes_;
  size_t limit_;
  size_t packed_bytes_ = 0;  // of the layer at hand
};

}  // namespace

bool is_packed(std::string_view bytes) {
  return is_compressed(bytes) || is_tar(bytes) || is_zip(bytes);
}

Unpacked unpack(std::string_view packed, size_t limit) {
  Unpacker unpacker(packed.size(), limit);
  Unpacked result;
  for (int layers = 0; is_packed(packed) && result.bytes.size() <= limit; ++layers) {
    if (layers == most_layers)
      refuse({}, "it is packed more than {} times over; unpack it yourself", most_layers);
    Unpacked inner = unpacker.unpack_layer(packed);
    if (inner.member.empty()) inner.member = result.member;
    result = std::move(inner);
    packed = {result.bytes.data(), result.bytes.size()};
  }
  return result;
}

}  // namespace ksweep::graph
