#include "arguments.hpp"

#include <algorithm>
#include <filesystem>

#include "npy.hpp"

namespace ksweep::source {
namespace {

template <class Step>
auto naming(const std::string& argument, Step step) {
  try {
    return step();
  } catch (const Failure& failure) {
    throw Failure(failure.status(), "the argument '" + argument + "': " + failure.what());
  }
}

Number value_of_type(Element type, std::string_view expression, const Names& names) {
  const Number value = evaluate(expression, names);
  if (!holds(type, value)) fail("the type ", name_of(type), " cannot hold ", to_text(value));
  return value;
}

// Uniform in [low, high); a constant if they are equal.
struct Fill {
  Number low;
  Number high;
};

Fill fill_of(const Declaration& declared, const Names& names) {
  const Element type = declared.type;
  const std::string_view text = declared.value;
  if (text == "random")
    return {0, type.is_real() ? 1.0L : type.kind == KSWEEP_ELEMENT_BOOL ? 2 : 100};
  if (!text.starts_with("random(") || !text.ends_with(')')) {
    const Number constant = value_of_type(type, text, names);
    return {constant, constant};
  }
  const Texts ends = split_outer(text.substr(7, text.size() - 8), ',');
  if (ends.size() != 2) fail("write random or random(LOW, HIGH)");
  const Fill fill{value_of_type(type, ends[0], names), evaluate(ends[1], names)};
  if (fill.high <= fill.low || !holds(type, type.is_real() ? fill.high : fill.high - 1)) {
    fail("random(LOW, HIGH) needs LOW below HIGH, and both within ", name_of(type));
  }
  return fill;
}

bool is_generated(const Argument& argument) {
  return argument.is_array() && !argument.initial && !argument.twin &&
         !argument.declared.value.empty();
}

void find_twin(Argument& symbol, const std::vector<Argument>& arguments) {
  const auto twin = std::ranges::find_if(arguments, [&](const Argument& other) {
    return other.is_array() && other.declared.name == symbol.declared.value;
  });
  if (twin == arguments.end()) return;
  if (twin->declared.role != Role::input || twin->declared.is_symbol ||
      twin->declared.type != symbol.declared.type) {
    fail("a symbol can only take the values of an input argument of its own type");
  }
  symbol.twin = twin - arguments.begin();
}

// With the text of each.
std::vector<Argument> parse_all(const Texts& declarations, Texts& texts) {
  std::vector<Argument> arguments;
  for (std::size_t place = 0; place < declarations.size(); ++place) {
    const std::string& whole = declarations[place];
    const auto owner = naming(whole, [&] { return parse_struct(whole); });
    for (const std::string& text : owner ? owner->members : Texts{whole}) {
      naming(texts.emplace_back(text), [&] {
        arguments.push_back({.declared = parse_declaration(text), .place = place, .owner = owner});
        if (owner && arguments.back().declared.is_symbol) fail("a member cannot be a symbol");
      });
    }
  }
  return arguments;
}

void read_files(Argument& argument, const std::filesystem::path& directory) {
  const Declaration& declared = argument.declared;
  if (argument.is_array() && declared.value.ends_with(".npy")) {
    argument.initial = read_npy(directory / declared.value, declared.type);
  }
  if (!declared.expected.empty()) {
    argument.expected = read_npy(directory / declared.expected, declared.type);
  }
}

void measure(Argument& argument, Names& names) {
  const Declaration& declared = argument.declared;
  if (!declared.count.empty()) {
    argument.count = evaluate_count(declared.count, names);
  } else if (const auto& file = argument.initial ? argument.initial : argument.expected) {
    argument.count = file->size() / declared.type.bytes;
  } else {
    fail("it needs a length, unless a .npy file gives it");
  }
  for (const auto* file : {&argument.initial, &argument.expected}) {
    if (!*file || (*file)->size() == argument.bytes()) continue;
    fail("it has ", argument.count, " elements, and its file ",
         (*file)->size() / declared.type.bytes);
  }
  if (!names.values.emplace("len(" + declared.name + ")", std::to_string(argument.count)).second) {
    fail("another array has this name");
  }
}

ksweep_array& add_like(const Argument& argument, std::uint32_t role, const char* name,
                       Setup& setup) {
  const Element type = argument.declared.type;
  return setup.add_array({.name = name,
                          .role = role,
                          .element = type.kind,
                          .element_bytes = type.bytes,
                          .count = argument.count});
}

void move_into(const ksweep_array& array, std::optional<std::string>& bytes) {
  bytes->copy(static_cast<char*>(array.host), bytes->size());
  bytes.reset();
}

// Null for an array that starts from poison.
const ksweep_array* add_initial(Argument& argument, const Names& names, Setup& setup) {
  if (argument.declared.value.empty()) return nullptr;
  const ksweep_array& input =
      add_like(argument, KSWEEP_ROLE_INPUT, argument.declared.name.c_str(), setup);
  if (argument.initial) {
    move_into(input, argument.initial);
  } else {
    generate(argument, names, setup.seed(), input.host);
  }
  setup.host()->input_filled(setup.host(), &input);
  return &input;
}

}  // namespace

std::vector<Argument> read_arguments(const Texts& declarations, const std::string& directory,
                                     Names& names) {
  Texts texts;
  std::vector<Argument> arguments = parse_all(declarations, texts);
  const auto for_each = [&](auto step) {
    for (std::size_t i = 0; i < arguments.size(); ++i)
      naming(texts[i], [&] { step(arguments[i]); });
  };
  // Files first, so that any array can take its length from one.
  for_each([&](Argument& argument) {
    if (argument.is_array() && argument.declared.is_symbol) find_twin(argument, arguments);
    read_files(argument, directory);
    if (argument.is_array() && argument.declared.count.empty() && !argument.twin)
      measure(argument, names);
  });
  for_each([&](Argument& argument) {
    if (!argument.declared.count.empty() && !argument.twin) measure(argument, names);
  });
  for_each([&](Argument& argument) {
    if (argument.twin) argument.count = arguments[*argument.twin].count;
    if (is_generated(argument)) fill_of(argument.declared, names);
  });
  return arguments;
}

void add_arrays(std::vector<Argument>& arguments, const Names& names, Setup& setup) {
  for (Argument& argument : arguments) {
    if (!argument.is_array() || argument.twin) continue;
    const Declaration& declared = argument.declared;
    argument.array = add_initial(argument, names, setup);
    if (declared.role == Role::input) continue;
    const std::uint32_t role =
        declared.role == Role::output ? KSWEEP_ROLE_OUTPUT : KSWEEP_ROLE_SCRATCH;
    ksweep_array& written = add_like(argument, role, declared.name.c_str(), setup);
    written.initial = std::exchange(argument.array, &written);
    written.relative = declared.tolerance.relative;
    written.absolute = declared.tolerance.absolute;
    if (!declared.tolerance.is_default) written.flags |= KSWEEP_ARRAY_HAS_TOLERANCE;
    if (declared.is_in_any_order) written.flags |= KSWEEP_ARRAY_ANY_ORDER;
    if (!argument.expected) continue;
    setup.hash_input(argument.expected->data(), argument.expected->size());
    written.answer = &add_like(argument, KSWEEP_ROLE_ANSWER, "file", setup);
    move_into(*written.answer, argument.expected);
  }
  for (Argument& argument : arguments) {
    if (argument.twin) argument.array = arguments[*argument.twin].array;
  }
}

void generate(const Argument& argument, const Names& names, std::uint64_t seed, void* to) {
  const Fill fill = fill_of(argument.declared, names);
  const Element type = argument.declared.type;
  for (const char letter : argument.declared.name) seed = random_bits(seed, letter);
  const auto low = static_cast<double>(fill.low);
  const auto high = static_cast<double>(fill.high);
  const Bits first = encode(type, fill.low);
  const auto largest_step =
      static_cast<Bits>(type.is_real() || fill.low == fill.high ? 0 : fill.high - fill.low - 1);
#pragma omp parallel for if (argument.count > 1 << 21)
  for (std::size_t i = 0; i < argument.count; ++i) {
    Bits bits = random_bits(seed, i);
    if (type.is_real()) {
      const double share = static_cast<double>(bits >> 11) * 0x1p-53;
      bits = low == high ? first : encode(type, low * (1 - share) + high * share);
      if (decode_real(type, bits) >= high) bits = first;  // rounding can reach the open end
    } else if (largest_step != ~Bits{0}) {
      bits = first + bits % (largest_step + 1);
    }
    std::memcpy(static_cast<char*>(to) + i * type.bytes, &bits, type.bytes);
  }
}

void check_scalars(const std::vector<Argument>& arguments, const Names& names) {
  for (const Argument& argument : arguments) {
    const Declaration& declared = argument.declared;
    if (!argument.is_array()) naming(declared.name, [&] { evaluate(declared.value, names); });
  }
}

Bits scalar_value(const Declaration& declared, const Names& names) {
  return naming(declared.name, [&] {
    return encode(declared.type, value_of_type(declared.type, declared.value, names));
  });
}

std::vector<Parameter> parameters_of(const std::vector<Argument>& arguments) {
  std::vector<Parameter> parameters;
  for (const Argument& argument : arguments) {
    if (argument.declared.is_symbol) continue;
    if (parameters.empty() || parameters.back()[0]->place != argument.place)
      parameters.emplace_back();
    parameters.back().push_back(&argument);
  }
  return parameters;
}

std::vector<std::size_t> offsets_of(const Parameter& parameter) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const Argument* member : parameter) {
    offsets.push_back(round_up(end, member->passed_bytes()));
    end = offsets.back() + member->passed_bytes();
  }
  offsets.push_back(end);
  return offsets;
}

}  // namespace ksweep::source
