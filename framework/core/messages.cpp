// Messages travel as CBOR, which keeps NaN and bytes that are not UTF-8.
#include "core/messages.hpp"

#include "core/json_value.hpp"

#define KSWEEP_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace ksweep {

KSWEEP_FIELDS(Shape, x, y, z)
KSWEEP_FIELDS(Outcome, status, message)
KSWEEP_FIELDS(ParamInfo, name, help, type, scope, required, fallback, min, max, choices, variants,
              is_code, is_optional, follows_input)
KSWEEP_FIELDS(VariantInfo, name, help, gpu, async, preferred, takes_block, takes_grid,
              takes_threads, uses_host, reports_time, block, splits_over_gpus, splits_over_ranks,
              starts_gpu_program, is_interpreted)
KSWEEP_FIELDS(KernelInfo, name, help, open_params, speed_capitals, checks_params, foresees,
              compiles, open_numbers, chooses_scopes, params, outputs, variants, cost, definition)
KSWEEP_FIELDS(PluginInfo, path, hash, compiler, toolkit, kernels, experiment)
KSWEEP_FIELDS(DeviceInfo, label, ordinal, model, uuid, architecture, processors, memory_bytes,
              busy_percent)
KSWEEP_FIELDS(Machine, host, system, driver, cpu, gpus, why_no_gpu, nodes)
KSWEEP_FIELDS(Expectation, name, value, within)
KSWEEP_FIELDS(PhaseTime, name, ms)
KSWEEP_FIELDS(Part, name, ms, kind, share)
KSWEEP_FIELDS(Sample, ms, clock_mhz, throttled, parts)
KSWEEP_FIELDS(LaunchRecord, swept, block, grid, registers, shared_bytes, occupancy, count)
KSWEEP_FIELDS(Work, amount, unit)
KSWEEP_FIELDS(Ceiling, name, rate, amount, impossible_ms)
KSWEEP_FIELDS(Place, host, device, uuid)
KSWEEP_FIELDS(Preparation, ms, low_ms, high_ms)
KSWEEP_FIELDS(Findings, timer, preparation, transfer_ms, is_disturbed, cost, threads, note,
              verified_by, checks, checked_runs, max_error, agreement, input_hash, outputs, work,
              phases, launches, ceiling, joules, places, notes, settled_params)
KSWEEP_FIELDS(ProblemSpec, plugin_path, plugin_hash, kernel, params, seed, directory, unsettled)
KSWEEP_FIELDS(TimerChoice, timer, is_async, is_interpreted, may_gate, awaits_all)
KSWEEP_FIELDS(SamplingSettings, precision, samples, max_seconds, warmup)
KSWEEP_FIELDS(TrialSpec, variant, params, expected, gpus, block, grid, threads, timer, cold_cache,
              sampling, measures_energy, reuse, longest_fresh_run_seconds, left_out, cost)
KSWEEP_FIELDS(Activity, stage, reference, limit_seconds)

namespace request {
KSWEEP_FIELDS(DescribePlugin, path)
KSWEEP_FIELDS(DescribeMachine, with_gpus)
KSWEEP_FIELDS(ChooseScopes, sweep, block, uses)
KSWEEP_FIELDS(CheckParams, problem)
KSWEEP_FIELDS(Compile, problem, trials, architecture)
KSWEEP_FIELDS(WakeGpu, gpus)
KSWEEP_FIELDS(Open, problem, spec)
KSWEEP_FIELDS(Foresee, problem, trials)
KSWEEP_FIELDS(Start, problem, trial, spec, prune_limit_ms, first_problem)
KSWEEP_FIELDS(TakeSamples, trial, count, extra_checking_seconds)
KSWEEP_FIELDS(SaveAnswer, problem, spec, stem, limit)
KSWEEP_FIELDS(Release, trial)
KSWEEP_FIELDS(Close, then_exit)
}  // namespace request

namespace reply {
KSWEEP_FIELDS(Done, outcome, files_hash, uses)
KSWEEP_FIELDS(Plugin, plugin)
KSWEEP_FIELDS(Compiled, outcomes)
KSWEEP_FIELDS(Measured, outcome, findings, samples, sample_cost_seconds, memory_left,
              has_spoilt_problem, has_fresh_input, saved_files)
}  // namespace reply

namespace {

using nlohmann::json;

template <class Message>
std::string encode_variant(const Message& message) {
  const json body = std::visit([](const auto& held) { return json(held); }, message);
  std::string bytes;
  json::to_cbor(json::array({message.index(), body}), bytes);
  return bytes;
}

template <class Message, std::size_t Index = 0>
Message decode_variant(const json& pair) {
  if constexpr (Index == std::variant_size_v<Message>) {
    throw std::runtime_error("unknown kind of message");
  } else {
    if (pair.at(0) != Index) return decode_variant<Message, Index + 1>(pair);
    return pair.at(1).get<std::variant_alternative_t<Index, Message>>();
  }
}

}  // namespace

std::string encode(const Request& message) { return encode_variant(message); }
std::string encode(const Reply& message) { return encode_variant(message); }

Request decode_request(const std::string& bytes) {
  return decode_variant<Request>(json::from_cbor(bytes));
}

Reply decode_reply(const std::string& bytes) {
  return decode_variant<Reply>(json::from_cbor(bytes));
}

}  // namespace ksweep
