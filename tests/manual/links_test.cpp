// The links between the manual's pages.
#include <cctype>
#include <set>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

TextList lines_of_prose(const fs::path& page) {
  TextList lines;
  bool is_code = false;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (line.starts_with("```")) is_code = !is_code;
    if (!is_code) lines.push_back(line);
  }
  return lines;
}

// As GitHub names them.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : lines_of_prose(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST_CASE("every link of the manual leads to a file and a heading that exist") {
  const fs::path root = KSWEEP_SOURCE;
  std::vector<fs::path> pages{root / "README.md", root / "CHANGELOG.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(root / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry);
  }
  for (const fs::path& page : pages) {
    const std::string text = join(lines_of_prose(page), "\n");
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 2)) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      if (link.starts_with("http")) continue;
      const TextList parts = split(link, '#');
      const fs::path target = parts[0].empty() ? page : page.parent_path() / parts[0];
      INFO(page << " links to " << link);
      CHECK(fs::exists(target));
      CHECK((parts.size() == 1 || anchors_of(target).contains(parts[1])));
    }
  }
}

}  // namespace
}  // namespace ksweep::test
