#include "program_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>

#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/programs.hpp"

namespace ksweep::command {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_read = std::uintmax_t{256} << 20;
constexpr std::string_view word_ends = " \t\r\n\"'`=,;&|()<";

struct FileFacts {
  std::string hash;
  TextList libraries;
  TextList words;  // of a script
  bool has_gap_reader = false;
};

bool is_in_system(const std::string& path) {
  return path.starts_with("/lib") || path.starts_with("/bin/") || path.starts_with("/dev/") ||
         path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/usr/") && !path.starts_with("/usr/local/"));
}

// ldd prints lines such as "libm.so.6 => /lib/libm.so.6 (0x7f00)".
TextList libraries_of(const std::string& program) {
  TextList libraries;
  for (const std::string& line : split(capture({"ldd", program}).output, '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (");
    if (arrow == std::string::npos || address == std::string::npos || address < arrow + 4) continue;
    const std::string path = line.substr(arrow + 4, address - arrow - 4);
    if (!is_in_system(path)) libraries.push_back(path);
  }
  return libraries;
}

FileFacts study(const std::string& path) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(path, unreadable);
  if (size > largest_read) {
    return {fmt::format("{} {}", size,
                        fs::last_write_time(path, unreadable).time_since_epoch().count())};
  }
  const std::string bytes = read_file(path).value_or("");
  FileFacts facts{wide_hash(bytes)};
  if (bytes.starts_with("\177ELF")) {
    facts.libraries = libraries_of(path);
    facts.has_gap_reader = bytes.find("symmetrize input edge list") != std::string::npos;
  } else if (bytes.starts_with("#!") || path.ends_with(".sh") || path.ends_with(".py")) {
    facts.words = split_words(bytes, word_ends);
  }
  return facts;
}

// Thousands of problems may share a program.
const FileFacts& facts_of(const std::string& path) {
  static std::map<std::string, FileFacts> known;
  if (!known.contains(path)) known[path] = study(path);
  return known[path];
}

// What the program writes would differ on every resumption.
bool introduces_output(std::string_view word) {
  if (word == "-o" || word.ends_with('>')) return true;
  return word.starts_with('-') && (word.find("-out") != std::string_view::npos ||
                                   word.find("-log") != std::string_view::npos);
}

class Files {
 public:
  explicit Files(const Invocation& invocation) : directory_(invocation.directory) {
    add(invocation.program);
    TextList words;
    for (std::size_t i = 1; i < invocation.arguments.size(); ++i) {
      const std::string& argument = invocation.arguments[i];
      if (!introduces_output(invocation.arguments[i - 1])) add(directory_ / argument);
      std::ranges::copy(split_words(argument, word_ends), std::back_inserter(words));
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (i > 0 && introduces_output(words[i - 1])) continue;
      add(directory_ / words[i]);
      if (i > 0 && words[i - 1] == "-m") add_module(directory_, words[i]);
      if (std::isalpha(static_cast<unsigned char>(words[i][0])) == 0) continue;
      // As behind taskset or numactl.
      const auto program = find_executable(words[i], path_folders());
      if (program && !is_in_system(*program)) add(*program);
    }
  }

  const std::vector<const FileFacts*>& all() const { return all_; }

 private:
  void add(const fs::path& file) {
    std::error_code absent;
    const std::string path = fs::canonical(file, absent);
    if (!fs::is_regular_file(path, absent) || !seen_.insert(path).second) return;
    const FileFacts& facts = *all_.emplace_back(&facts_of(path));
    for (const std::string& library : facts.libraries) add(library);
    const fs::path folder = fs::path(path).parent_path();
    bool imports = false;
    for (const std::string& word : facts.words) {
      imports = imports || word == "import" || word == "from";
      if (imports) add_module(folder, word);
      const bool is_script = word.ends_with(".sh") || word.ends_with(".py");
      if ((!is_script && word.find('/') == std::string::npos) || is_in_system(word)) continue;
      // Beside the script, as in "$(dirname "$0")/solver".
      for (const fs::path& named : {directory_ / word, folder / word.substr(word.find('/') + 1)}) {
        if (is_script || access(named.c_str(), X_OK) == 0) add(named);
      }
    }
  }

  // What Python would import from `folder` by this dotted name. A package counts whole.
  void add_module(const fs::path& folder, const std::string& name) {
    const TextList parts = split_words(name, ".");
    if (parts.empty() || name.find('/') != std::string::npos) return;
    add(folder / (join(parts, "/") + ".py"));
    add(folder / (parts[0] + ".py"));
    const fs::path package = folder / parts[0];
    std::error_code absent;
    if (!fs::exists(package / "__init__.py", absent) || !seen_.insert(package).second) return;
    const fs::recursive_directory_iterator entries(
        package, fs::directory_options::skip_permission_denied, absent);
    for (const fs::path& file : std::set<fs::path>(begin(entries), end(entries))) {
      if (file.extension() == ".py" || file.extension() == ".so") add(file);
    }
  }

  fs::path directory_;
  std::set<std::string> seen_;
  std::vector<const FileFacts*> all_;
};

}  // namespace

std::string hash_of_files(const Invocation& invocation) {
  const Files files(invocation);
  std::string hashes;
  for (const FileFacts* facts : files.all()) hashes += facts->hash;
  return hashes;
}

bool uses_gap_reader(const Invocation& invocation) {
  const Files files(invocation);
  return std::ranges::any_of(files.all(), &FileFacts::has_gap_reader);
}

}  // namespace ksweep::command
