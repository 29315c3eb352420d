#include "read.hpp"

#include "content.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t most_bytes_checked = size_t{32} << 20;

RawGraph read_up_to(size_t limit, std::string_view stored, const std::string& path,
                    const LoadOptions& options) {
  std::optional<Content> content;
  try {
    content.emplace(stored, limit);
    const std::string& member = content->member();
    const Reader read =
        choose_reader(content->bytes(), format_extension(member.empty() ? path : member),
                      !options.columns.empty());
    if (content->is_past_limit()) return {};
    RawGraph raw = read(content->bytes(), options);
    if (!member.empty())
      raw.report.notes.insert(raw.report.notes.begin(), "read the archive's " + shown(member));
    return raw;
  } catch (const Fault& fault) {
    std::string place = path;
    if (content && !content->member().empty()) place += ": " + printable(content->member());
    if (fault.where != nullptr)
      place += fmt::format(":{}", line_number(content->bytes(), fault.where));
    throw InputError(fmt::format("{}: {}", place, fault.what()));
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
