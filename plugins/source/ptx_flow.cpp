#include "ptx_flow.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace ksweep::source {
namespace {

struct Instruction {
  std::string operation;
  Texts operands;  // registers, names and numbers; a result comes first

  bool is(std::string_view prefix) const { return operation.starts_with(prefix); }
  bool takes(const std::set<std::string>& values, std::size_t first = 1) const {
    return std::any_of(operands.begin() + static_cast<std::ptrdiff_t>(first), operands.end(),
                       [&](const std::string& operand) { return values.contains(operand); });
  }
};

std::vector<Instruction> instructions_of(const Entry& entry) {
  std::vector<Instruction> instructions;
  for (const std::string& line : split_words(entry.code, "\n")) {
    Texts words = split_words(line.substr(0, line.find("//")), " \t,;[]{}()+|");
    if (!words.empty() && words[0].starts_with('@')) words.erase(words.begin());
    if (words.size() < 2 || words[0].starts_with('.')) continue;
    instructions.push_back({words[0], {words.begin() + 1, words.end()}});
  }
  return instructions;
}

// `start`, and the registers that it reaches through the instructions that pass it on.
template <class PassesOn>
std::set<std::string> reach_of(const std::string& start, const std::vector<Instruction>& all,
                               PassesOn passes_on) {
  std::set<std::string> values{start};
  for (std::size_t known = 0; known != values.size();) {
    known = values.size();
    for (const Instruction& one : all) {
      if (passes_on(one) && one.takes(values)) values.insert(one.operands[0]);
    }
  }
  return values;
}

bool is_load(const Instruction& one) { return one.is("ld"); }

}  // namespace

bool only_reads(const Entry& entry, const Variable& variable) {
  if (!mentions(entry.code, variable.symbol)) return false;
  if (variable.is_constant) return true;
  const std::vector<Instruction> all = instructions_of(entry);
  const auto may_store = [](const Instruction& one) {
    return one.is("st") || one.is("atom") || one.is("red") || one.is("cp.") || one.is("wmma.store");
  };
  const std::set<std::string> addresses =
      reach_of(variable.symbol, all,
               [&](const Instruction& one) { return !is_load(one) && !may_store(one); });
  const auto any_uses = [&](auto is_of_kind) {
    return std::ranges::any_of(
        all, [&](const Instruction& one) { return is_of_kind(one) && one.takes(addresses, 0); });
  };
  return any_uses(is_load) && !any_uses(may_store);
}

bool steps_by(const Entry& entry, std::size_t axis, std::uint64_t items) {
  const std::vector<Instruction> all = instructions_of(entry);
  const auto copies_of = [&](const std::string& special) {
    return reach_of(special + "xyz"[axis], all,
                    [](const Instruction& one) { return one.is("mov") || one.is("cvt."); });
  };
  const std::set<std::string> index = copies_of("%ctaid.");
  const std::set<std::string> width = copies_of("%ntid.");
  // A step of one needs no instruction.
  bool has_step = items == 1 && index.size() > 1;
  for (const Instruction& one : all) {
    if (one.operands.size() < 3) continue;
    const Instruction product{one.operation, {one.operands.begin(), one.operands.begin() + 3}};
    if (!product.takes(index)) continue;
    if (one.is("mul") || one.is("mad")) {
      if (product.takes(width)) return false;
      has_step = has_step || product.takes({std::to_string(items)});
    } else if (one.is("shl") && std::has_single_bit(items)) {
      has_step = has_step || product.takes({std::to_string(std::countr_zero(items))});
    }
  }
  return has_step;
}

}  // namespace ksweep::source
