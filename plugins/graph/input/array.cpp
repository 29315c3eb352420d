#include "ksweep/graph/array.hpp"

namespace ksweep::graph {

void* allocate_block(size_t bytes) { return ::operator new(bytes); }

void free_block(void* block, size_t /*bytes*/) noexcept { ::operator delete(block); }

}  // namespace ksweep::graph
