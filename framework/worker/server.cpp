#include "worker/server.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "core/messages.hpp"
#include "core/step_failed.hpp"
#include "device/host.hpp"
#include "worker/describe.hpp"
#include "worker/saving.hpp"
#include "worker/trial.hpp"

namespace ksweep {
namespace {

template <class Step>
Outcome attempt(Step step) {
  try {
    step();
    return {};
  } catch (const StepFailed& failure) {
    return {failure.status, failure.what()};
  } catch (const DeviceError& failure) {
    return {failure.status, failure.what()};
  } catch (const std::bad_alloc&) {
    return {Status::out_of_memory, "an allocation failed on the host"};
  }
}

class Server {
 public:
  Server(Channel* channel, RankGroup& ranks)
      : activity_([channel](const Activity& now) {
          if (channel != nullptr) channel->send(encode(Reply(now)));
        }),
        worker_{activity_, ranks, waiter_} {}

  Reply answer(const Request& request) {
    activity_.begin_request();
    return std::visit(*this, request);
  }

  bool should_exit() const { return should_exit_; }

  Reply operator()(const request::DescribePlugin& asked) const {
    reply::Plugin described;
    const Outcome outcome = attempt([&] { described.plugin = describe(load_plugin(asked.path)); });
    return outcome.status == Status::ok ? Reply(described) : Reply(reply::Done{outcome});
  }

  Reply operator()(const request::DescribeMachine& asked) const {
    Machine machine = describe_host();
    if (asked.with_gpus) {
      const Outcome outcome = attempt([&] { find_gpus(machine); });
      if (outcome.status != Status::ok) machine.why_no_gpu = outcome.message;
    }
    return machine;
  }

  Reply operator()(const request::ChooseScopes& asked) const {
    reply::Done done;
    done.outcome = attempt([&] { done.uses = choose_scopes(asked, worker_); });
    return done;
  }

  Reply operator()(const request::CheckParams& asked) const {
    reply::Done done;
    done.outcome = attempt([&] { done.files_hash = check_params(asked.problem, worker_); });
    return done;
  }

  Reply operator()(const request::Compile& asked) const {
    reply::Compiled compiled;
    const Outcome outcome = attempt([&] { compiled.outcomes = compile(asked, worker_); });
    return outcome.status == Status::ok ? Reply(compiled) : Reply(reply::Done{outcome});
  }

  Reply operator()(const request::WakeGpu& asked) {
    return reply::Done{attempt([&] { device(asked.gpus); })};
  }

  Reply operator()(const request::Open& asked) {
    return reply::Done{attempt([&] { problems_.try_emplace(asked.problem, asked.spec, worker_); })};
  }

  Reply operator()(const request::Foresee& asked) {
    return reply::Done{
        attempt([&] { problems_.at(asked.problem).foresee(asked.trials, worker_); })};
  }

  Reply operator()(const request::Start& asked) {
    reply::Measured measured;
    measured.outcome = attempt([&] {
      Device& place = device(asked.spec.gpus);
      const auto added = trials_.try_emplace(
          asked.trial, problems_.at(asked.problem), problems_.at(asked.first_problem),
          TrialSite{worker_, asked.spec, place, memories(place, asked.spec.threads)});
      measured.samples = added.first->second.start(asked.prune_limit_ms);
      const double free_bytes = place.free_bytes();
      if (trials_.size() == 1) free_after_first_trial_ = free_bytes;
      if (free_after_first_trial_ > 0) measured.memory_left = free_bytes / free_after_first_trial_;
    });
    return conclude(asked.trial, std::move(measured));
  }

  Reply operator()(const request::TakeSamples& asked) {
    reply::Measured measured;
    measured.outcome = attempt([&] {
      measured.samples =
          trials_.at(asked.trial).take_samples(asked.count, asked.extra_checking_seconds);
    });
    return conclude(asked.trial, std::move(measured));
  }

  Reply operator()(const request::SaveAnswer& asked) {
    reply::Measured saved;
    const Outcome outcome = attempt([&] {
      Device& place = device(asked.spec.gpus);
      const TrialSite site{worker_, asked.spec, place, memories(place, asked.spec.threads)};
      saved = save_answer(problems_.at(asked.problem), site, asked);
    });
    saved.outcome = outcome;
    return saved;
  }

  Reply operator()(const request::Release& asked) {
    trials_.erase(asked.trial);
    return reply::Done{};
  }

  Reply operator()(const request::Close& asked) {
    trials_.clear();
    problems_.clear();
    should_exit_ = asked.then_exit;
    return reply::Done{};
  }

 private:
  Device& device(std::vector<int> gpus) {
    if (!worker_.ranks.is_alone() && !gpus.empty()) {
      // A scheduler may show each rank only its own GPU, as number 0.
      gpus = {gpus[worker_.ranks.layout().rank_on_node % gpus.size()] % std::max(count_gpus(), 1)};
    }
    std::unique_ptr<Device>& known = devices_[gpus];
    if (!known) known = gpus.empty() ? open_cpu() : open_gpus(gpus);
    return *known;
  }

  // A CPU trial's own threads poison and compare its outputs, so that they stay in their caches.
  Memories memories(const Device& place, unsigned threads) {
    Memories all;
    for (const GpuStream& gpu : place.streams()) {
      std::unique_ptr<Memory>& known = gpu_memories_[gpu.stream];
      if (!known) known = gpu_memory(gpu);
      all.push_back(known.get());
    }
    if (!all.empty()) return all;
    std::unique_ptr<Memory>& known = host_memories_[threads];
    if (!known) known = host_memory(std::max(threads, 1U));
    return {known.get()};
  }

  reply::Measured conclude(std::size_t number, reply::Measured measured) {
    const auto found = trials_.find(number);
    if (found == trials_.end()) return measured;
    LiveTrial& trial = found->second;
    if (measured.outcome.status == Status::ok) {
      measured.outcome.status = trial.status();
    } else if (Outcome state = attempt([&] { trial.tidy_up(); }); state.status == Status::crashed) {
      // Whatever the plugin made of it, the GPU is lost to this process.
      measured.outcome = std::move(state);
    }
    measured.findings = trial.findings();
    measured.sample_cost_seconds = trial.sample_cost_seconds();
    measured.has_spoilt_problem = trial.problem().is_spoilt();
    measured.has_fresh_input = !trial.problem().fresh_inputs.empty();
    return measured;
  }

  ActivityReporter activity_;
  DeviceWaiter waiter_;
  Worker worker_;
  std::map<std::vector<int>, std::unique_ptr<Device>> devices_;
  std::map<void*, std::unique_ptr<Memory>> gpu_memories_;  // by stream
  std::map<unsigned, std::unique_ptr<Memory>> host_memories_;
  std::map<std::size_t, OpenProblem> problems_;
  std::map<std::size_t, LiveTrial> trials_;
  double free_after_first_trial_ = 0;
  bool should_exit_ = false;
};

std::optional<std::string> next_message(Channel& channel) {
  std::optional<std::string> message = channel.take();
  while (!message && channel.read_some()) message = channel.take();
  return message;
}

}  // namespace

void serve(Channel* channel, RankGroup& ranks) {
  Server server(channel, ranks);
  while (!server.should_exit()) {
    const std::string request =
        ranks.pass_on(channel != nullptr ? next_message(*channel).value_or("") : "");
    if (request.empty()) return;
    const Reply reply = ranks.conclude(server.answer(decode_request(request)));
    if (channel != nullptr) channel->send(encode(reply));
  }
}

}  // namespace ksweep
