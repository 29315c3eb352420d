#include "source_file.hpp"

#include <algorithm>
#include <filesystem>
#include <ksweep/sdk/failure.hpp>
#include <set>
#include "support/encoding.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace ksweep::source {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_option = "--include-path=";
constexpr std::string_view header_option = "--pre-include=";

// Gives the many spellings of options that name a folder or a header one form.
Texts normalised(const Texts& options, const fs::path& directory) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"-I", folder_option},       {"--include-path", folder_option},
      {"-isystem", folder_option}, {"--system-include", folder_option},
      {"-include", header_option}, {"--pre-include", header_option}};
  Texts result;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const auto* spelling = std::ranges::find_if(
        spellings, [&](const auto& known) { return options[i].starts_with(known.first); });
    if (spelling == std::end(spellings)) {
      result.push_back(options[i]);
      continue;
    }
    std::string value(trim(options[i].substr(spelling->first.size())));
    if (value.starts_with('=')) value.erase(0, 1);
    if (value.empty() && ++i < options.size()) value = options[i];
    if (value.empty()) fail("the option ", spelling->first, " needs a path");
    if (spelling->second == folder_option) value = directory / value;
    result.push_back(std::string(spelling->second) + value);
  }
  return result;
}

std::string without_comments(std::string_view text) {
  std::string code;
  for (std::size_t i = 0; i < text.size();) {
    if (text.substr(i, 2) == "//") {
      i = text.find('\n', i);
    } else if (text.substr(i, 2) == "/*") {
      i = std::min(text.find("*/", i + 2), text.size()) + 2;
      code += ' ';
    } else {
      const std::size_t end = text[i] == '"' || text[i] == '\'' ? end_of_literal(text, i) : i + 1;
      code += text.substr(i, end - i);
      i = end;
    }
  }
  return code;
}

std::optional<std::string> read_text(const std::string& path) {
  const std::optional<std::string> bytes = read_file(path);
  if (!bytes) return std::nullopt;
  std::string storage;
  const auto [text, stopped_at] = decode_text(*bytes, storage);
  if (stopped_at) fail("cannot read ", path, " as UTF-16; save it as UTF-8");
  return std::string(text);
}

class Scanner {
 public:
  explicit Scanner(SourceFile& source) : source_(source) {}

  void scan_all() {
    for (const std::string& option : source_.options) {
      if (option.starts_with(folder_option))
        folders_.push_back(option.substr(folder_option.size()));
      hashes_ += wide_hash(option);
    }
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
      for (const std::string& folder : split_words(setting(variable), ":"))
        folders_.push_back(folder);
    }
    for (const std::string& option : source_.options) {
      if (option.starts_with(header_option)) follow(option.substr(header_option.size()), ".");
    }
    scan(source_.path, source_.text);
    source_.hash = wide_hash(hashes_);
  }

 private:
  void scan(const fs::path& file, const std::string& text) {
    hashes_ += wide_hash(text);
    const std::string code = without_comments(text);
    source_.code += code + '\n';
    for (const std::string& line : split_words(code, "\r\n")) {
      if (!trim(line).starts_with('#')) continue;
      const std::string_view directive = trim(trim(line).substr(1));
      if (!directive.starts_with("include")) continue;
      const std::string_view name = trim(directive.substr(7));
      if (name.starts_with('"') || name.starts_with('<')) {
        follow(name.substr(1, name.find_first_of("\">", 1) - 1), file.parent_path());
      } else {
        source_.is_hash_complete = false;
      }
    }
  }

  // Takes every candidate, so that no compiler's order of search matters.
  void follow(std::string_view name, const fs::path& beside) {
    visit(beside / name);
    for (const std::string& folder : folders_) visit(fs::path(folder) / name);
  }

  void visit(const fs::path& file) {
    std::error_code missing;
    const fs::path real = fs::canonical(file, missing);
    if (missing || !seen_.insert(real).second) return;
    if (const std::optional<std::string> text = read_text(real)) scan(file, *text);
  }

  SourceFile& source_;
  Texts folders_;
  std::set<fs::path> seen_;
  std::string hashes_;
};

SourceFile scanned(const std::string& path, Texts options) {
  const std::optional<std::string> text = read_text(path);
  if (!text) fail("cannot read ", path);
  SourceFile source{path, *text, std::move(options)};
  Scanner(source).scan_all();
  return source;
}

}  // namespace

bool SourceFile::is_current() const { return scanned(path, options).hash == hash; }

SourceFile read_source(const std::string& path, const Texts& options,
                       const std::string& directory) {
  Texts all = normalised(options, directory);
  // A frozen copy still includes the headers that lay beside its original.
  if (path == setting(frozen_file_variable))
    all.insert(all.begin(), std::string(folder_option) + directory);
  all.insert(all.begin(), std::string(folder_option) + fs::path(path).parent_path().string());
  return scanned(path, std::move(all));
}

}  // namespace ksweep::source
