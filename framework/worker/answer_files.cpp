#include "worker/answer_files.hpp"

#include <fmt/core.h>

#include <cctype>
#include <system_error>

#include "core/step_failed.hpp"

namespace ksweep {
namespace {

constexpr std::size_t answer_buffer_bytes = 1 << 20;

// An array may have any name, and two must never share a file.
std::string percent_encoded(const std::string& ending) {
  std::string encoded;
  for (const unsigned char c : ending) {
    const bool is_plain = c < 0x80 && (std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-');
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace

void AnswerFiles::append(const std::string& ending, std::string_view bytes) try {
  auto found = drafts_.find(ending);
  if (found == drafts_.end()) {
    if (ending.empty() || ending == "json") {
      throw StepFailed(Status::error,
                       "an answer's file needs an ending, and plain 'json' is ksweep's own");
    }
    found = drafts_.try_emplace(ending, stem_ + '.' + percent_encoded(ending)).first;
  }
  Draft& draft = found->second;
  if (draft.buffer.size() + bytes.size() < answer_buffer_bytes) {
    draft.buffer += bytes;
    return;
  }
  draft.file.write(draft.buffer);
  draft.buffer.clear();
  draft.file.write(bytes);
} catch (const std::system_error& error) {
  throw StepFailed(Status::error, error.what());
}

TextList AnswerFiles::commit() try {
  for (auto& [ending, draft] : drafts_) draft.file.write(draft.buffer);
  TextList names;
  for (auto& [ending, draft] : drafts_) {
    draft.file.commit();
    names.push_back(draft.name);
  }
  return names;
} catch (const std::system_error& error) {
  throw StepFailed(Status::error, error.what());
}

}  // namespace ksweep
