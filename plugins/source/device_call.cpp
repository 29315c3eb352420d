#include "device_call.hpp"

#include <cstring>

namespace ksweep::source {
namespace {

// Every GPU with clusters runs those of up to this many blocks.
constexpr std::size_t portable_cluster = 8;

}  // namespace

DeviceLibrary::DeviceLibrary(std::string cubin) : cubin_(std::move(cubin)) {
  check_cuda(cudaLibraryLoadData(&handle_, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
             "loading the compiled code");
}

DeviceCall::DeviceCall(const Program& program, const Job& job,
                       std::shared_ptr<DeviceLibrary> library, const Entry& entry,
                       const std::vector<Variable>& variables, Launch launch, Run& run)
    : library_(std::move(library)), launch_(launch) {
  check_cuda(cudaLibraryGetKernel(&kernel_, library_->handle(), entry.symbol.c_str()),
             "finding the kernel");
  const std::vector<Bits> values = values_of(program, job, run);
  const auto value_of = [&](const Argument& argument) -> const Bits& {
    return values[&argument - program.arguments.data()];
  };
  for (const Parameter& parameter : parameters_of(program.arguments)) {
    const std::vector<std::size_t> offsets = offsets_of(parameter);
    std::vector<char>& bytes = parameters_.emplace_back(entry.params.at(parameters_.size()).bytes);
    for (std::size_t i = 0; i < parameter.size(); ++i) {
      std::memcpy(&bytes[offsets[i]], &value_of(*parameter[i]), parameter[i]->passed_bytes());
    }
    addresses_.push_back(bytes.data());
  }
  for (const Argument& argument : program.arguments) {
    for (const Variable& variable : variables) {
      if (!argument.declared.is_symbol || variable.name != argument.declared.name) continue;
      void* address = nullptr;
      std::size_t bytes = 0;
      check_cuda(
          cudaLibraryGetGlobal(&address, &bytes, library_->handle(), variable.symbol.c_str()),
          "finding a symbol");
      fill_symbol(argument, value_of(argument), address, bytes, job, run);
    }
  }
  if (entry.cluster.volume() > 1) fit_to_cluster(entry.cluster, run);
}

void DeviceCall::fit_to_cluster(Shape cluster, Run& run) {
  if (cluster.volume() > portable_cluster) {
    check_cuda(cudaFuncSetAttribute(kernel_, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  }
  // This also skips a block that is too large, and arranges for the shared memory.
  const auto resident = run.resident_blocks(reinterpret_cast<void (*)()>(kernel_), launch_);
  cudaLaunchConfig_t config{.gridDim = cluster,
                            .blockDim = launch_.block.is_set() ? launch_.block : run.block(),
                            .dynamicSmemBytes = launch_.shared_bytes};
  int clusters = 0;
  if (cudaOccupancyMaxActiveClusters(&clusters, kernel_, &config) != cudaSuccess || clusters == 0) {
    skip("this GPU cannot hold a cluster of ", cluster.volume(), " such blocks");
  }
  if (launch_.grid.is_set()) return;
  const unsigned count =
      std::min<unsigned>(clusters, std::max<unsigned>(resident / cluster.volume(), 1));
  launch_.grid = {count * cluster.x, cluster.y, cluster.z};
}

}  // namespace ksweep::source
