#include "read.hpp"

#include "content.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t most_bytes_checked = size_t{32} << 20;

RawGraph read_up_to(size_t limit, std::string_view stored, const std::string& path,
                    const LoadOptions& options) {
  std::optional<Content> content;
  try {
    content.emplace(stored, limit);
    const Reader read = choose_reader(content->bytes(), format_extension(path));
    return content->is_past_limit() ? RawGraph() : read(content->bytes(), options);
  } catch (const Fault& fault) {
    if (fault.where == nullptr) throw InputError(fmt::format("{}: {}", path, fault.what()));
    const size_t line = line_number(content->bytes(), fault.where);
    throw InputError(fmt::format("{}:{}: {}", path, line, fault.what()));
  }
}

}  // namespace

RawGraph read_graph(std::string_view stored, const std::string& path, const LoadOptions& options) {
  return read_up_to(SIZE_MAX, stored, path, options);
}

void check_graph(std::string_view stored, const std::string& path, const LoadOptions& options) {
  read_up_to(most_bytes_checked, stored, path, options);
}

}  // namespace ksweep::graph
