#include "report/html/render.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "core/errors.hpp"
#include "support/atomic_file.hpp"
#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/programs.hpp"
#include "support/temporary_folder.hpp"

namespace ksweep::html {
namespace {

constexpr const char* renderer = "rsvg-convert";

std::string svg_file(const Chart& chart) {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + chart + "\n";
}

}  // namespace

void require_renderer(const std::string& format) {
  if (format == "svg" || find_program(renderer)) return;
  throw UsageError(fmt::format(
      "a .{} file is drawn by {}, which is not on the PATH. Get it with `apt install "
      "librsvg2-bin`, "
      "`dnf install librsvg2-tools` or `conda install -c conda-forge librsvg`; HTML and SVG do "
      "without it",
      format, renderer));
}

std::string render(std::span<const Chart> charts, const std::string& format) {
  if (format == "svg") return svg_file(charts.front());
  const TemporaryFolder folder("charts");
  const std::string output = "charts." + format;
  Invocation invocation{.arguments = {renderer, "--format", format, "--output", output},
                        .directory = folder.path()};
  // Twice the pixels, for print and for dense screens.
  if (format == "png") invocation.arguments.insert(invocation.arguments.end(), {"--zoom", "2"});
  for (std::size_t page = 0; page < charts.size(); ++page) {
    invocation.arguments.push_back(fmt::format("{}.svg", page));
    write_file(folder.file(invocation.arguments.back()), svg_file(charts[page]));
  }
  const Captured run =
      run_to_end(std::move(invocation), {.errors = Errors::captured, .kept_at_each_end = 500});
  std::string bytes = read_file(folder.file(output)).value_or("");
  if (run.status == 0 && !bytes.empty()) return bytes;
  throw std::runtime_error(
      fmt::format("{} made no .{} file (exit status {}): {}; --svg does without it", renderer,
                  format, run.status, trim(run.output)));
}

}  // namespace ksweep::html
