// The source plugin's parts that work without a GPU, the real compilers among them.
#include <cstdlib>
#include <set>

#include "geometry.hpp"
#include "npy_file.hpp"
#include "ptx_flow.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/process.hpp"

namespace ksweep::source {
namespace {

using test::contains;
using test::npy_file;
namespace fs = std::filesystem;

std::vector<Argument> arguments_of(const Texts& declarations, const std::string& folder = ".",
                                   std::uint64_t seed = 1) {
  Names names{{{"n", "1000"}}};
  std::vector<Argument> arguments = read_arguments(declarations, folder, names);
  check_scalars(arguments, names);
  for (Argument& argument : arguments) {
    if (!argument.is_array() || argument.initial || argument.declared.value.empty()) continue;
    generate(argument, names, seed, argument.initial.emplace(argument.bytes(), '\0').data());
  }
  return arguments;
}

template <class T>
std::vector<T> initial(const Argument& argument) {
  std::vector<T> values(argument.count);
  std::memcpy(values.data(), argument.initial->data(), argument.bytes());
  return values;
}

// A folder with its own cache.
struct Workshop : test::Scratch {
  Workshop() { setenv("XDG_CACHE_HOME", path("cache").c_str(), 1); }
  ~Workshop() { unsetenv("XDG_CACHE_HOME"); }

  Compiler compiler(const std::string& text, const std::string& choice = "nvrtc",
                    const Texts& options = {}) const {
    return {read_source(write("k.cu", text), options, root()), choice};
  }
  std::string ptx(const std::string& text, const Texts& options = {}) const {
    return compiler(text, "nvrtc", options).get({"sm_80"}).ptx;
  }
  std::vector<fs::path> files(const std::string& folder = "cache/ksweep/kernels") const {
    std::error_code missing;
    return {fs::directory_iterator(path(folder), missing), {}};
  }
};

TEST_CASE("expressions follow arithmetic, and say what is wrong") {
  const Names names{{{"n", "2^10"}, {"big", "9007199254740993"}, {"len(a)", "7"}}};
  CHECK(evaluate("1 + 2 * 3 - 8 / 2 / 2", names) == 5);
  CHECK(evaluate("-2^2 + 2^3^2 + 2^-1", names) == 508.5);
  CHECK(evaluate_count("ceil(n / 1000) + floor(1.9) + max(len(a), min(1, 2)) + n % 1000", names) ==
        34);
  CHECK(evaluate_count("big", names) == 9007199254740993);
  CHECK_THROWS_WITH(evaluate_count("n / 3", names), contains("ceil()"));
  CHECK_THROWS_WITH(evaluate("N * 2", names), contains("N has no value"));
  for (const char* bad :
       {"", "1 +", "(1", "1 2", ".", "1 / 0", "sin(1)", "min(1)", "m", "len(b)"}) {
    CHECK_THROWS_WITH(evaluate(bad, names), contains(std::string("in '") + bad));
  }
  CHECK_THROWS_WITH(evaluate(std::string(100000, '('), names), contains("at most 1000"));
}

TEST_CASE("every finite 16-bit real survives decoding and encoding") {
  for (const char* name : {"half", "bfloat16"}) {
    const Element type = element_named(name);
    std::size_t changed = 0;
    for (Bits bits = 0; bits <= 0xFFFF; ++bits) {
      const double value = decode_real(type, bits);
      changed += std::isfinite(value) && encode(type, value) != bits ? 1 : 0;
    }
    CHECK(changed == 0);
    CHECK(std::isnan(decode_real(type, 0xFFFF)));
  }
  CHECK(encode(element_named("half"), 0.1L) == 0x2E66);
  CHECK(encode(element_named("bfloat16"), -3.14159L) == 0xC049);
  CHECK_FALSE(holds(element_named("half"), 65520));
}

TEST_CASE("arrays are filled as declared, from the seed and their names") {
  const Texts declared{"const float a[n] = random",
                       "float b[n] = random",
                       "int8_t c[n] = random(-2, max(1, 3))",
                       "out double d[2] = 1 / 4 rtol 0.1 any_order atol 2",
                       "out unsigned long long e[len(d) * 3]",
                       "int n"};
  const std::vector<Argument> arguments = arguments_of(declared);
  const auto [least, most] = std::ranges::minmax(initial<float>(arguments[0]));
  CHECK((least >= 0 && least < 0.02 && most > 0.98 && most < 1));
  CHECK(arguments[0].initial != arguments[1].initial);
  CHECK(arguments[0].initial == arguments_of(declared)[0].initial);
  CHECK(arguments[0].initial != arguments_of(declared, ".", 2)[0].initial);
  const std::vector<std::int8_t> small = initial<std::int8_t>(arguments[2]);
  CHECK(std::set<int>(small.begin(), small.end()) == std::set{-2, -1, 0, 1, 2});
  CHECK(initial<double>(arguments[3]) == std::vector{0.25, 0.25});
  const Tolerance given = arguments[3].declared.tolerance;
  CHECK((given.relative == 0.1 && given.absolute == 2 && !given.is_default));
  CHECK((arguments[3].declared.is_in_any_order && !arguments[4].declared.is_in_any_order));
  CHECK((arguments[4].bytes() == 48 && !arguments[4].initial));
  CHECK(scalar_value(arguments[5].declared, {{{"n", "-2"}}}) == 0xFFFFFFFE);
  CHECK_THROWS_WITH(scalar_value(arguments[5].declared, {{{"n", "2^31"}}}),
                    contains("cannot hold"));
}

TEST_CASE("a bad argument is refused with its cause") {
  const test::Scratch folder;
  folder.write("good.npy", npy_file({1, 2, 3, 4, 5, 6}, "2, 3"));
  folder.write("columns.npy", npy_file({1, 2, 3, 4, 5, 6}, "2, 3", "True"));
  folder.write("short.npy", npy_file({1, 2}, "3,"));
  folder.write("text.npy", "1, 2, 3, 4, 5, 6");
  const auto loaded = arguments_of({"out float y[len(x)]", "float x[] = good.npy"}, folder.root());
  CHECK(loaded[0].count == 6);
  CHECK(initial<float>(arguments_of({"float x[] = columns.npy"}, folder.root())[0]) ==
        std::vector<float>{1, 3, 5, 2, 4, 6});
  folder.write("cube.npy", npy_file({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, "2, 3, 2", "True"));
  CHECK(initial<float>(arguments_of({"float x[] = cube.npy"}, folder.root())[0]) ==
        std::vector<float>{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
  CHECK(initial<float>(loaded[1]) == std::vector<float>{1, 2, 3, 4, 5, 6});
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"float* x", "pointer as an array"},
                                          {"x[n] = 1", "a type and a name"},
                                          {"float4 x[n] = 1", "no known type"},
                                          {"float x[n]", "an input needs"},
                                          {"float x[n][n] = 1", "one length"},
                                          {"out float x", "only an array"},
                                          {"out float x[]", "needs a length"},
                                          {"float x[n] = 1 rtol 1", "only an output"},
                                          {"out int x[n] atol 1", "must be equal"},
                                          {"int x[n] = 0.5", "cannot hold 0.5"},
                                          {"char x[n] = random(0, 129)", "within int8"},
                                          {"m = 1", "a type and a name"},
                                          {"float x[TILE] = 1", "add it to params"},
                                          {"float x[n] = good.npy", "its file 6"},
                                          {"double x[] = good.npy", "astype('float64')"},
                                          {"P p { int n", "write a struct as"},
                                          {"out __constant__ int x[n]", "only be an input"},
                                          {"float x[] = short.npy", "needs 12 bytes"},
                                          {"float x[] = text.npy", "no .npy file"},
                                          {"out float x[] == absent.npy", "cannot read"}}) {
    CHECK_THROWS_WITH(arguments_of({text}, folder.root()), contains(text) && contains(cause));
  }
  CHECK_THROWS_WITH(arguments_of({"int m"}),
                    contains("the argument 'm'") && contains("m has no value"));
}

TEST_CASE("the grid covers the size") {
  const Shape grid = covering_grid({100, 65, 0}, {8, 16, 2}, {"TILE"}, {{{"TILE", "32"}}});
  CHECK((grid.x == 4 && grid.y == 5 && grid.z == 1));
  CHECK_FALSE(covering_grid({}, 256, {}, {}).is_set());
  CHECK_THROWS_WITH(covering_grid({8}, 256, {"0"}, {}), contains("is 0"));
}

TEST_CASE("a frozen copy, and no other file, finds headers in the experiment's folder") {
  const test::Scratch scratch;
  scratch.write("one.h", "constexpr int beside_the_original = 1;");
  const std::string copy = scratch.write("frozen/k.cu", "#include \"one.h\"");
  CHECK_FALSE(mentions(read_source(copy, {}, scratch.root()).code, "beside_the_original"));
  setenv(frozen_file_variable, copy.c_str(), 1);
  CHECK(mentions(read_source(copy, {}, scratch.root()).code, "beside_the_original"));
  unsetenv(frozen_file_variable);
}

TEST_CASE("the cache follows the source, its headers, its options and damage") {
  SKIP_UNLESS(!find_toolkit().nvrtc.empty(), "there is no NVRTC");
  const Workshop shop;
  const std::string text = "#include \"outer.h\"\n__global__ void k(int* x) { *x = VALUE + MORE; }";
  shop.write("outer.h", "/* */ #  include <inner.h>\n// #include NOTHING");
  shop.write("include/inner.h", "#define VALUE 12300");
  CHECK_THAT(shop.ptx(text, {"-I", "include", "-DMORE=1"}), contains("12301"));
  const fs::path entry = shop.files().at(0);
  const fs::file_time_type long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
  fs::last_write_time(entry, long_ago);
  CHECK_THAT(shop.ptx(text, {"-Iinclude", "-DMORE=1"}), contains("12301"));
  CHECK((fs::last_write_time(entry) == long_ago && shop.files().size() == 1));

  fs::resize_file(entry, 200);
  CHECK_THAT(shop.ptx(text, {"-Iinclude", "-DMORE=1"}), contains("12301"));
  CHECK_THAT(shop.ptx(text, {"-Iinclude", "-DMORE=2"}), contains("12302"));
  Compiler overtaken = shop.compiler(text, "nvrtc", {"-Iinclude", "-DMORE=3"});
  shop.write("include/inner.h", "#define VALUE 45600");
  CHECK_THROWS_WITH(overtaken.get({"sm_80"}), contains("edited during the campaign"));
  CHECK_THAT(shop.ptx(text, {"-Iinclude", "-DMORE=2"}), contains("45602"));
  shop.ptx("#define HEADER \"include/inner.h\"\n#include HEADER\n__global__ void k() {}");
  CHECK(shop.files().size() == 3);
}

TEST_CASE("builds are compiled together and fail alone") {
  SKIP_UNLESS(!find_toolkit().nvrtc.empty(), "there is no NVRTC");
  const Workshop shop;
  Compiler compiler = shop.compiler("\n__global__ void k(int* x) { *x = TILE; }");
  const auto build = [](const char* tile) { return Build{"sm_80", {{"TILE", tile}}}; };
  setenv("KSWEEP_KEEP_PTX", shop.path("kept").c_str(), 1);
  compiler.compile_ahead({build("777"), build("nonsense"), build("888"), build("777")}, 4);
  unsetenv("KSWEEP_KEEP_PTX");
  CHECK(shop.files().size() == 2);
  REQUIRE(shop.files("kept").size() == 2);
  CHECK_THAT(test::read_file(std::ranges::min(shop.files("kept"))), contains("777"));
  CHECK_THAT(compiler.get(build("888")).ptx, contains("888"));
  CHECK_THROWS_WITH(compiler.get(build("nonsense")),
                    contains("k.cu(2): error") && contains("nonsense"));
  CHECK_THROWS_WITH(shop.compiler("#define TILE 4\n__global__ void k() {}").get(build("8")),
                    contains("#ifndef TILE"));
}

TEST_CASE("a whole program goes to nvcc") {
  const Workshop shop;
  const std::string program =
      test::read_file(test::build_directory() / "tests/examples/histogram.cu");
  const Compiled compiled = shop.compiler(program, "auto").get({"sm_80"});
  CHECK(compiled.binary.starts_with("\177ELF"));
  CHECK(entries_of(compiled.ptx).size() == 3);
  CHECK_THROWS_WITH(shop.compiler("#define N 4", "nvcc").get({"sm_80", {{"N", "8"}}}),
                    contains("#ifndef N"));
}

TEST_CASE("PTX tells of a kernel's name, arguments and axes") {
  SKIP_UNLESS(!find_toolkit().nvrtc.empty(), "there is no NVRTC");
  const Workshop shop;
  const std::string ptx = shop.ptx(R"(#include <cuda_fp16.h>
    __device__ __noinline__ int depth() { return threadIdx.z; }
    namespace deep { __global__ void flat(float* x, __half h, int n) { x[threadIdx.x] = n + float(h); } }
    extern "C" __global__ void calls(int* x) { x[depth()] = 1; }
    template <int N> __global__ void rows(int* x) { x[threadIdx.y] = N; }
    template __global__ void rows<1>(int*);
    )" + instantiation("rows<2 + 2>", "function"));
  const Entry flat = find_entry(ptx, "flat", "function");
  CHECK((flat.name == "deep::flat" && !flat.reads_thread('y') && !flat.reads_thread('z')));
  CHECK(find_entry(ptx, "calls", "function").reads_thread('z'));
  const Entry rows = find_entry(ptx, "rows<2 + 2>", "function");
  CHECK((rows.name == "rows<4>" && rows.reads_thread('y') && !rows.reads_thread('z')));
  CHECK_THROWS_WITH(find_entry(ptx, "lat", "function"),
                    contains("no kernel 'lat'") && contains("deep::flat"));
  CHECK_THROWS_WITH(find_entry(ptx, "", "function"), contains("say which kernel"));

  require_fit(flat, arguments_of({"out float x[n]", "half h = 1", "int n"}));
  CHECK_THROWS_WITH(require_fit(flat, arguments_of({"out float x[n]"})), contains("takes 3"));
  for (const char* last : {"float n", "size_t n", "int m[1] = 0"}) {
    CHECK_THROWS_WITH(require_fit(flat, arguments_of({"out float x[n]", "half h = 1", last})),
                      contains("argument 3 of deep::flat"));
  }
  CHECK_THROWS_WITH(require_fit(flat, arguments_of({"out double x[n]", "half h = 1", "int n"})),
                    contains("points to float, but 'x' is declared as an array of double"));
  require_fit(flat, arguments_of({"out uint32 x[n]", "half h = 1", "int n"}));
}

TEST_CASE("PTX tells of structs, clusters, tiles and the variables that are only read") {
  SKIP_UNLESS(!find_toolkit().nvrtc.empty(), "there is no NVRTC");
  const Workshop shop;
  Compiler compiler = shop.compiler(R"(
    struct Mixed { char tag; double* data; short last; };
    namespace deep { __constant__ float weights[9]; }
    __constant__ int primes[2] = {2, 3};
    __device__ int table[4], counter, cleared[4];
    extern __shared__ float staged[];
    __device__ __noinline__ float weight(int i) { return deep::weights[i]; }
    __global__ void __cluster_dims__(2, 4) tiled(Mixed m, float4 f) {
      staged[threadIdx.x] = weight(m.tag) + table[m.last] + primes[m.tag];
      cleared[threadIdx.x] = 0;
      __syncthreads();
      m.data[blockIdx.x * 1024 + blockIdx.y * 96] = staged[m.tag] + cleared[m.last] + atomicAdd(&counter, 1);
    }
    __global__ void plain(int* y) { y[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * 1024; })");
  const std::string ptx = compiler.get({"sm_90"}).ptx;
  const Entry tiled = find_entry(ptx, "tiled", "function");
  const Entry plain = find_entry(ptx, "plain", "function");
  CHECK((tiled.cluster.x == 2 && tiled.cluster.y == 4 && tiled.cluster.z == 1));
  CHECK((tiled.has_dynamic_shared && !plain.has_dynamic_shared && plain.cluster.volume() == 1));
  CHECK((steps_by(tiled, 0, 1024) && steps_by(tiled, 1, 96)));
  CHECK_FALSE((steps_by(tiled, 0, 96) || steps_by(plain, 0, 1024)));
  std::set<std::string> unfilled;
  for (const Variable& variable : variables_of(ptx)) {
    CHECK_FALSE(only_reads(plain, variable));
    if (only_reads(tiled, variable) && !variable.has_values) unfilled.insert(variable.name);
  }
  CHECK(unfilled == std::set<std::string>{"table", "weights"});

  const std::string mixed = "Mixed m { char tag = 1; out double data[n]; short last = 2; }";
  const std::vector<Argument> arguments =
      arguments_of({mixed, "__device__ int table[4] = 1", "float4 f { float x = 1; float y = 2 }"});
  CHECK(offsets_of(parameters_of(arguments)[0]) == std::vector<std::size_t>{0, 8, 16, 18});
  CHECK_THROWS_WITH(require_fit(tiled, arguments),
                    contains("'f' is declared as a struct of 8 bytes"));
  require_fit(
      tiled,
      arguments_of({mixed, "float4 f { float x = 1; float y = 2; float z = 3; float w = 4 }"}));
}

}  // namespace
}  // namespace ksweep::source
