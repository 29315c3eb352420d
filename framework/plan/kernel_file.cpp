#include "plan/kernel_file.hpp"

#include <filesystem>

#include "support/text.hpp"

namespace ksweep {
namespace {

bool opens_experiment(std::string_view line, std::string_view mark) {
  return line.starts_with(mark) && trim(line.substr(mark.size())) == "ksweep";
}

std::string line_comments_after(const TextList& lines, std::size_t opening) {
  std::string text(opening + 1, '\n');
  for (std::size_t i = opening + 1; i < lines.size() && trim(lines[i]).starts_with("//"); ++i) {
    text.append(trim(lines[i]).substr(2)) += '\n';
  }
  return text;
}

std::string block_comment_after(const TextList& lines, std::size_t opening) {
  std::string text(opening + 1, '\n');
  for (std::size_t i = opening + 1; i < lines.size(); ++i) {
    const std::size_t end = lines[i].find("*/");
    text += lines[i].substr(0, end) + '\n';
    if (end != std::string::npos) return text;
  }
  throw InputError(static_cast<int>(opening + 1),
                   "the ksweep comment never ends; close it with */");
}

}  // namespace

bool is_kernel_file(const std::string& path) {
  return path.ends_with(".cu") || path.ends_with(".cuh") || path.ends_with(".CU") ||
         path.ends_with(".CUH");
}

std::string experiment_in_comment(const std::string& source) {
  const TextList lines = split(source, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (opens_experiment(trim(lines[i]), "//")) return line_comments_after(lines, i);
    if (opens_experiment(trim(lines[i]), "/*")) return block_comment_after(lines, i);
  }
  throw InputError(whole_file, "the file declares no experiment; add a comment such as this one",
                   R"(  /* ksweep
  [sweep]
  block = [128, 256]
  params = { n = 1e6, size = "n", arguments = ["out float y[n]", "float x[n] = random", "int n"] }
  */
)");
}

void default_to_kernel_file(Sweep& sweep, const std::string& path) {
  if (sweep.kernel.text().empty()) sweep.kernel = {std::string("source"), sweep.line};
  if (sweep.kernel.text() != "source" || sweep.axis("file") != nullptr) return;
  const Written name{std::filesystem::path(path).filename().string(), sweep.line};
  sweep.params.push_back({"file", {name}, sweep.line});
}

}  // namespace ksweep
