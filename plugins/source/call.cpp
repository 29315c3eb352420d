#include "call.hpp"

#include <bit>

namespace ksweep::source {

std::vector<Bits> values_of(const Program& program, const Job& job, const Run& run) {
  std::vector<Bits> values;
  values.reserve(program.arguments.size());
  for (const Argument& argument : program.arguments) {
    values.push_back(argument.is_array()
                         ? std::bit_cast<Bits>(detail::address(run, *argument.array))
                         : scalar_value(argument.declared, job.names));
  }
  return values;
}

void fill_symbol(const Argument& argument, Bits value, void* address, std::size_t bytes,
                 const Job& job, const Run& run) {
  const std::size_t given = argument.is_array() ? argument.bytes() : argument.passed_bytes();
  if (given > bytes || (!argument.is_array() && given != bytes)) {
    fail("`arguments` gives ", argument.declared.name, ' ', given, " bytes, but the file's has ",
         bytes);
  }
  detail::copy_and_wait(run, address, argument.is_array() ? std::bit_cast<void*>(value) : &value,
                        given);
  if (argument.is_array() && job.callee.label == "function") {
    run.host()->mirror_input(run.host(), argument.array, address);
  }
}

}  // namespace ksweep::source
