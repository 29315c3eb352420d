// The variant on NVIDIA's cuTensorNet. Its search for a path reads no values, so it is set-up. It
// gets no cache workspace, so nothing of one run serves the next.
#include <algorithm>
#include <memory>

#include "cutensornet_library.hpp"
#include "fitting.hpp"
#include "total.hpp"

#ifdef CUTENSORNET_HEADERS
#include <cutensornet.h>
#endif

namespace contraction {
namespace {

#ifdef CUTENSORNET_HEADERS

#define CUTENSORNET_FUNCTION(name) reinterpret_cast<decltype(&(name))>(cutensornet_function(#name))
#define CUTENSORNET_CALL(name, ...) require_success(CUTENSORNET_FUNCTION(name)(__VA_ARGS__), #name)
// For a call whose last argument receives a new object.
#define CUTENSORNET_MAKE(create, destroy, ...)                         \
  [&] {                                                                \
    void* made = nullptr;                                              \
    CUTENSORNET_CALL(create, __VA_ARGS__ __VA_OPT__(, ) & made);       \
    return std::shared_ptr<void>(made, CUTENSORNET_FUNCTION(destroy)); \
  }()

using Object = std::shared_ptr<void>;

void require_success(cutensornetStatus_t status, const char* call) {
  if (status == CUTENSORNET_STATUS_SUCCESS) return;
  const std::string cause = ksweep::detail::concatenate(
      call, " gave ", CUTENSORNET_FUNCTION(cutensornetGetErrorString)(status));
  switch (status) {
    case CUTENSORNET_STATUS_ALL_HYPER_SAMPLES_FAILED:
    case CUTENSORNET_STATUS_INSUFFICIENT_WORKSPACE:
      ksweep::out_of_memory("the network does not fit its workspace (", cause,
                            "); raise workspace");
    case CUTENSORNET_STATUS_ALLOC_FAILED:
      ksweep::out_of_memory(cause);
    default:
      ksweep::fail(cause, "; set CUTENSORNET_LOG_LEVEL=1 for the reason");
  }
}

// A tensor's indices as cuTensorNet takes them: the fastest first, and each once.
struct Modes {
  std::vector<std::int32_t> labels;
  std::vector<std::int64_t> extents, strides;

  // Those of extent 1 are left out; they crash versions before 2.10.1.
  Modes(const Network& network, const Indices& indices) {
    std::int64_t stride = 1;
    for (std::size_t i = indices.size(); i-- > 0; stride *= network.extents[indices[i]]) {
      if (network.extents[indices[i]] == 1) continue;
      const auto label = static_cast<std::int32_t>(indices[i]);
      if (const auto same = std::ranges::find(labels, label); same != labels.end()) {
        strides[same - labels.begin()] += stride;  // along the diagonal
      } else {
        add(label, network.extents[indices[i]], stride);
      }
    }
  }

  void add(std::int32_t label, std::int64_t extent, std::int64_t stride) {
    labels.push_back(label);
    extents.push_back(extent);
    strides.push_back(stride);
  }
};

// The problem's network on one GPU, and the questions that cuTensorNet answers about it.
class DescribedNetwork {
 public:
  DescribedNetwork(void* handle, const Problem& problem, const ksweep::Run& run,
                   const std::byte* one)
      : handle_(handle),
        network_(CUTENSORNET_MAKE(cutensornetCreateNetwork, cutensornetDestroyNetwork, handle)),
        workspace_(CUTENSORNET_MAKE(cutensornetCreateWorkspaceDescriptor,
                                    cutensornetDestroyWorkspaceDescriptor, handle)) {
    const Network& network = problem.network;
    auto unused_label = static_cast<std::int32_t>(network.extents.size());
    const auto append = [&](const Indices& indices, const std::byte* values) {
      Modes modes(network, indices);
      // An input must have a mode.
      if (modes.labels.empty()) modes.add(unused_label++, 1, 1);
      std::int64_t id = 0;
      CUTENSORNET_CALL(cutensornetNetworkAppendTensor, handle, get(), modes.labels.size(),
                       modes.extents.data(), modes.labels.data(), nullptr, problem.cuda_type(),
                       &id);
      inputs_.push_back({id, values, modes.strides});
    };
    const std::byte* values = problem.values(run);
    for (const Indices& tensor : network.tensors) {
      append(tensor, values);
      values += static_cast<std::size_t>(network.size(tensor)) * problem.element_bytes();
    }
    // A path must have a pair.
    if (network.tensors.size() == 1) append({}, one);
    const Modes output(network, network.output);
    CUTENSORNET_CALL(cutensornetNetworkSetOutputTensor, handle, get(), output.labels.size(),
                     output.labels.data(), problem.cuda_type());
    for (const Input& input : inputs_) {
      CUTENSORNET_CALL(cutensornetNetworkSetInputTensorMemory, handle, get(), input.id,
                       input.values, input.strides.data());
    }
    CUTENSORNET_CALL(cutensornetNetworkSetOutputTensorMemory, handle, get(), problem.result(run),
                     nullptr);
  }

  void* handle() const { return handle_; }
  void* get() const { return network_.get(); }
  void* workspace() const { return workspace_.get(); }

  template <class T>
  T fact(const Object& path, cutensornetContractionOptimizerInfoAttributes_t which,
         T value = {}) const {
    CUTENSORNET_CALL(cutensornetContractionOptimizerInfoGetAttribute, handle_, path.get(), which,
                     &value, sizeof value);
    return value;
  }

  std::uint64_t slices(const Object& path) const {
    return fact<std::int64_t>(path, CUTENSORNET_CONTRACTION_OPTIMIZER_INFO_NUM_SLICES);
  }

  // As if the elements were real.
  double flops(const Object& path) const {
    return fact<double>(path, CUTENSORNET_CONTRACTION_OPTIMIZER_INFO_FLOP_COUNT);
  }

  // In flops, of which a GPU does some millions in the time of a launch.
  double cost(const Object& path) const {
    return flops(path) + 1e7 * static_cast<double>(slices(path)) * inputs_.size();
  }

  void follow(const Object& path) const {
    CUTENSORNET_CALL(cutensornetNetworkSetOptimizerInfo, handle_, get(), path.get());
    CUTENSORNET_CALL(cutensornetWorkspaceComputeContractionSizes, handle_, get(), path.get(),
                     workspace());
  }

  // For the path that it follows.
  std::uint64_t workspace_bytes(cutensornetWorksizePref_t preference) const {
    std::int64_t bytes = 0;
    CUTENSORNET_CALL(cutensornetWorkspaceGetMemorySize, handle_, workspace(), preference,
                     CUTENSORNET_MEMSPACE_DEVICE, CUTENSORNET_WORKSPACE_SCRATCH, &bytes);
    return bytes;
  }

 private:
  struct Input {
    std::int64_t id;
    const std::byte* values;
    std::vector<std::int64_t> strides;
  };

  void* handle_;
  Object network_;
  Object workspace_;
  std::vector<Input> inputs_;
};

Object search_path(const DescribedNetwork& described, std::uint64_t bytes, std::size_t slices,
                   std::size_t samples) {
  void* handle = described.handle();
  const Object options = CUTENSORNET_MAKE(cutensornetCreateContractionOptimizerConfig,
                                          cutensornetDestroyContractionOptimizerConfig, handle);
  const auto set = [&](cutensornetContractionOptimizerConfigAttributes_t which,
                       std::int32_t value) {
    CUTENSORNET_CALL(cutensornetContractionOptimizerConfigSetAttribute, handle, options.get(),
                     which, &value, sizeof value);
  };
  set(CUTENSORNET_CONTRACTION_OPTIMIZER_CONFIG_HYPER_NUM_SAMPLES, samples);
  set(CUTENSORNET_CONTRACTION_OPTIMIZER_CONFIG_SLICER_MIN_SLICES, slices);
  set(CUTENSORNET_CONTRACTION_OPTIMIZER_CONFIG_SEED, 1);
  // Or it would overrule the number of samples.
  set(CUTENSORNET_CONTRACTION_OPTIMIZER_CONFIG_SMART_OPTION, CUTENSORNET_SMART_OPTION_DISABLED);
  Object path =
      CUTENSORNET_MAKE(cutensornetCreateContractionOptimizerInfo,
                       cutensornetDestroyContractionOptimizerInfo, handle, described.get());
  CUTENSORNET_CALL(cutensornetContractionOptimize, handle, described.get(), options.get(), bytes,
                   path.get());
  return path;
}

// The optimiser cuts an index into single values: asked for two slices of a product of 4096 x 4096
// matrices, it makes 4096. This joins them again while enough remain and the workspace holds them.
void thicken_slices(const DescribedNetwork& described, const Network& network, const Object& path,
                    std::uint64_t bytes, std::size_t slices) {
  constexpr auto slicing = CUTENSORNET_CONTRACTION_OPTIMIZER_INFO_SLICING_CONFIG;
  std::vector<cutensornetSliceInfoPair_t> cuts(
      described.fact<std::int32_t>(path, CUTENSORNET_CONTRACTION_OPTIMIZER_INFO_NUM_SLICED_MODES));
  if (cuts.empty()) return;
  const cutensornetSlicingConfig_t config{static_cast<std::uint32_t>(cuts.size()), cuts.data()};
  described.fact(path, slicing, config);
  const auto resize = [&](cutensornetSliceInfoPair_t& cut, std::uint64_t extent) {
    cut.slicedExtent = static_cast<std::int64_t>(extent);
    CUTENSORNET_CALL(cutensornetContractionOptimizerInfoSetAttribute, described.handle(),
                     path.get(), slicing, &config, sizeof config);
  };
  for (cutensornetSliceInfoPair_t& cut : cuts) {
    if (static_cast<std::size_t>(cut.slicedMode) >= network.extents.size()) continue;
    for (;;) {
      const std::uint64_t extent = cut.slicedExtent;
      const std::uint64_t pieces = network.extents[cut.slicedMode] / extent;
      const std::uint64_t factor = least_factor(pieces);
      if (factor == pieces || described.slices(path) / factor < slices) break;
      resize(cut, extent * factor);
      described.follow(path);
      if (described.workspace_bytes(CUTENSORNET_WORKSIZE_PREF_MIN) > bytes) {
        resize(cut, extent);
        break;
      }
    }
  }
}

// Trials that ask for the same share it.
struct PackedPath {
  std::vector<char> data;

  PackedPath(const DescribedNetwork& described, const Network& network, std::uint64_t bytes,
             std::size_t slices, std::size_t samples) {
    const Object path = search_path(described, bytes, slices, samples);
    thicken_slices(described, network, path, bytes, slices);
    std::size_t size = 0;
    CUTENSORNET_CALL(cutensornetContractionOptimizerInfoGetPackedSize, described.handle(),
                     path.get(), &size);
    data.resize(size);
    CUTENSORNET_CALL(cutensornetContractionOptimizerInfoPackData, described.handle(), path.get(),
                     data.data(), size);
    // With no room for cuTENSOR's scratch, it may cut even a small network into millions of slices.
    if (described.slices(path) <= slices) return;
    const double cost = described.cost(path);
    const Object roomy = search_path(described, std::uint64_t{1} << 50, slices, samples);
    if (cost > most_slicing_overhead * described.cost(roomy)) {
      ksweep::out_of_memory("the network does not fit a workspace of ", bytes, " bytes in up to ",
                            most_slicing_overhead, " times the work; raise workspace");
    }
  }
};

class OnCutensornet {
 public:
  OnCutensornet(Problem& problem, ksweep::Run& run)
      : handle_(CUTENSORNET_MAKE(cutensornetCreate, cutensornetDestroy)),
        one_(run.upload(problem.one())),
        total_(problem, run),
        network_(handle_.get(), problem, run, one_.data()),
        path_(agree_on_path(problem, run)),
        slices_(network_.slices(path_)) {
    make_workspace(run.size("workspace"));
    CUTENSORNET_CALL(cutensornetNetworkPrepareContraction, handle_.get(), network_.get(),
                     network_.workspace());
    if (const ksweep::WorkShare own = run.share(slices_); own.size() != 0) {
      own_slices_ =
          CUTENSORNET_MAKE(cutensornetCreateSliceGroupFromIDRange, cutensornetDestroySliceGroup,
                           handle_.get(), own.first, own.end, 1);
    }
    note_plan(problem, run, slices_, workspace_.bytes(), network_.flops(path_) / 2);
  }

  void operator()(Problem& problem, ksweep::Run& run) const {
    // Some of the slices may cover only some of the result.
    const bool adds = run.share(slices_).size() < slices_;
    if (adds) problem.zero_result(run);
    if (own_slices_) {
      CUTENSORNET_CALL(cutensornetNetworkContract, handle_.get(), network_.get(), adds,
                       network_.workspace(), own_slices_.get(), run.stream());
    }
    total_.add(problem, run);
  }

 private:
  // The first part searches for all, since slices add up only along one path.
  Object agree_on_path(Problem& problem, ksweep::Run& run) const {
    std::vector<char>& packed = problem.packed_path;
    if (run.part() == 0) {
      packed = run.shared<PackedPath>(DescribedNetwork(handle_.get(), problem, run, one_.data()),
                                      problem.network, run.size("workspace"), least_slices(run),
                                      run.size("samples"))
                   .data;
    }
    std::size_t size = packed.size();
    run.ranks().broadcast(&size, 1);
    packed.resize(size);
    run.ranks().broadcast(packed.data(), size);
    return CUTENSORNET_MAKE(cutensornetCreateContractionOptimizerInfoFromPackedData,
                            cutensornetDestroyContractionOptimizerInfo, handle_.get(),
                            network_.get(), packed.data(), size);
  }

  void make_workspace(std::uint64_t most_bytes) {
    network_.follow(path_);
    if (slices_ > static_cast<std::uint64_t>(most_slices) ||
        network_.workspace_bytes(CUTENSORNET_WORKSIZE_PREF_MIN) > most_bytes) {
      ksweep::out_of_memory("the network does not fit a workspace of ", most_bytes,
                            " bytes in up to ", most_slices, " slices; raise workspace");
    }
    workspace_ = ksweep::DeviceArray<std::byte>(
        std::min(most_bytes, network_.workspace_bytes(CUTENSORNET_WORKSIZE_PREF_RECOMMENDED)));
    CUTENSORNET_CALL(cutensornetWorkspaceSetMemory, handle_.get(), network_.workspace(),
                     CUTENSORNET_MEMSPACE_DEVICE, CUTENSORNET_WORKSPACE_SCRATCH, workspace_.data(),
                     workspace_.bytes());
  }

  Object handle_;
  ksweep::DeviceArray<std::byte> one_;
  ksweep::DeviceArray<std::byte> workspace_;
  Total total_;
  DescribedNetwork network_;
  Object path_;
  std::uint64_t slices_;
  Object own_slices_;  // null if this part has none
};

#else

// Experiments that name the variant still plan, and their other trials run.
struct OnCutensornet {
  OnCutensornet(Problem& /*problem*/, ksweep::Run& /*run*/) {
    lack_cutensornet("ksweep was built without it", ", and build ksweep again");
  }
  void operator()(Problem& /*problem*/, ksweep::Run& /*run*/) const {}
};

#endif

}  // namespace

void add_cutensornet(ksweep::Kernel<Problem>& kernel) {
  kernel.gpu<OnCutensornet>("cutensornet", {.help = "NVIDIA's cuTensorNet, with its own optimiser",
                                            .fixed_block = true,
                                            .fixed_grid = true,
                                            .splits_over_gpus = true,
                                            .splits_over_ranks = true});
}

}  // namespace contraction
