#include "worker/saving.hpp"

#include <fmt/core.h>

#include "core/step_failed.hpp"
#include "verify/elements.hpp"
#include "worker/answer_files.hpp"
#include "worker/checker.hpp"
#include "worker/prepared_variant.hpp"

namespace ksweep {
namespace {

// Version 1.0 of NumPy's format, for one dimension.
std::string npy_header(const std::string& type, std::size_t count) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, count);
  constexpr std::string_view start{"\x93NUMPY\x01\x00\x76\x00", 10};
  header.resize(128 - start.size() - 1, ' ');
  return std::string(start) + header + '\n';
}

void write_npy(const GuardedArray& array, AnswerFiles& files) {
  std::string name = array.label;
  while (files.has(name + ".npy")) name += '_';
  name += ".npy";
  // NumPy has no bfloat16, and a float holds every one.
  if (array.element == KSWEEP_ELEMENT_BFLOAT) {
    files.append(name, npy_header("<f4", array.count));
    for (std::size_t i = 0; i < array.count; ++i) {
      const auto value = static_cast<float>(number_at(array.type(), array.host, i));
      files.append(name, {reinterpret_cast<const char*>(&value), sizeof value});
    }
    return;
  }
  const bool is_number = array.element != KSWEEP_ELEMENT_OTHER;
  const std::string type =
      fmt::format("{}{}{}", is_number && array.element_bytes > 1 ? '<' : '|',
                  is_number ? static_cast<char>(array.element) : 'V', array.element_bytes);
  files.append(name, npy_header(type, array.count));
  files.append(name, {static_cast<const char*>(array.host), array.bytes()});
}

void run_and_check(PreparedVariant& variant, Checker& checker, const TrialSite& site) {
  site.device.make_current();
  checker.place_arrays();
  variant.prepare();
  checker.require_intact(true);
  checker.find_answers();
  checker.reset(variant.handle());
  variant.run();
  checker.require_intact(true);
  const Judgement judgement = checker.judge(variant.handle());
  if (judgement.is_wrong()) throw StepFailed(Status::wrong, judgement.fault);
  if (!judgement.is_right()) throw StepFailed(Status::error, "nothing checked this run's answer");
}

}  // namespace

reply::Measured save_answer(OpenProblem& problem, const TrialSite& site,
                            const request::SaveAnswer& asked) {
  Checker checker(problem, site);
  PreparedVariant variant(problem, site);
  run_and_check(variant, checker, site);
  // No file may appear if another rank has failed.
  site.ranks.start_together();
  reply::Measured saved;
  saved.findings.outputs = checker.host().outputs;
  if (site.ranks.layout().rank != 0) return saved;

  if (site.is_on_gpu()) problem.arrays().download_outputs(site.memories);
  AnswerFiles files(asked.stem);
  if (problem.kernel().save == nullptr) {
    for (const GuardedArray* output : problem.arrays().outputs()) write_npy(*output, files);
  } else {
    HostCalls host(site);
    host.answer_files = &files;
    CallContext context(host, problem.kernel(), problem.spec(), site.spec, site.device.streams());
    context.set_save_limit(asked.limit);
    host.require(
        problem.kernel().save(problem.handle(), variant.handle(), context.for_setting_up()),
        "save");
    saved.findings.note = host.warning;
  }
  saved.saved_files = files.commit();
  return saved;
}

}  // namespace ksweep
