/* The binary interface between ksweep and a plugin. Plain C99; C++ authors use plugin.hpp.
 *
 * Rules
 * - A struct with a `size` member grows only at its end, and its maker sets `size` to sizeof. The
 *   reader treats members past `size` as zero. Structs without `size` never change.
 * - No exception crosses the boundary, and the side that allocates frees.
 * - Text is UTF-8. What the host passes in is valid until the call returns; the descriptors that
 *   the plugin returns stay valid while it is loaded.
 * - The host calls a plugin from one thread, and the plugin calls the host only from that thread,
 *   while one of its own functions is running.
 *
 * Order of calls
 *   choose_scopes... check_params
 *   open { [foresee] prepare { reset [run] [verify] [save] }... release }... close
 * Several trials of a problem may be prepared at once, but nothing comes between a reset, its run
 * and its verify, so trials may share their output buffers. A verify with no run must fail. A
 * problem with input arrays is opened again, beside the first, to make fresh input.
 */
#ifndef KSWEEP_ABI_H
#define KSWEEP_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads every plugin of its own major version. The minor version counts additions. */
#define KSWEEP_ABI_MAJOR 1
#define KSWEEP_ABI_MINOR 3

#define KSWEEP_EXPORT __attribute__((visibility("default")))

/* What a plugin's function returns. Say why with ksweep_host.explain. */
typedef int32_t ksweep_status;
enum {
  KSWEEP_OK = 0,
  KSWEEP_ERROR = 1,
  KSWEEP_OUT_OF_MEMORY = 2,
  KSWEEP_SKIPPED = 3,   /* a hardware limit rules the trial out */
  KSWEEP_WRONG = 4,     /* from verify */
  KSWEEP_UNVERIFIED = 5 /* from verify: there was nothing to check the answer against */
};

/* Types of values. A path is text that the host has found to exist and made absolute. */
enum {
  KSWEEP_INTEGER = 1,
  KSWEEP_REAL = 2,
  KSWEEP_BOOLEAN = 3,
  KSWEEP_TEXT = 4,
  KSWEEP_PATH = 5,
  KSWEEP_TEXT_LIST = 6
};

typedef struct ksweep_value {
  const char* name;
  uint32_t type;
  int64_t integer; /* also a boolean, as 0 or 1 */
  double real;
  const char* text;
  const char* const* list; /* ends with NULL, as every list in this file does */
} ksweep_value;

typedef struct ksweep_shape {
  uint32_t x, y, z;
} ksweep_shape;

typedef struct ksweep_gpu {
  int32_t ordinal; /* for cudaSetDevice */
  void* stream;    /* a cudaStream_t; the timers watch this stream */
} ksweep_gpu;

typedef struct ksweep_launch {
  uint32_t size;
  uint32_t swept; /* 1 if the launch has the trial's block shape, 0 for a helper kernel */
  ksweep_shape block, grid;
  uint32_t registers;    /* for one thread */
  uint32_t shared_bytes; /* for one block, static and dynamic */
  double occupancy;      /* resident warps over the most that a multiprocessor holds */
} ksweep_launch;

/* The least that one run asks of a device. Its rate is set against the device's ceilings. */
typedef struct ksweep_demand {
  uint32_t size;
  uint32_t is_estimate;     /* 1 if a right run may need less, so that no rate is impossible */
  double bytes;             /* read plus written, in the device's memory */
  double fp64_instructions; /* a fused multiply-add is one */
} ksweep_demand;

enum {
  KSWEEP_ROLE_INPUT = 0,   /* no run may change it */
  KSWEEP_ROLE_OUTPUT = 1,  /* poisoned before every run, and checked after it */
  KSWEEP_ROLE_SCRATCH = 2, /* poisoned too, but its content is not checked */
  KSWEEP_ROLE_ANSWER = 3   /* what an output must hold; it has no address on a GPU */
};

/* Kinds of elements, by NumPy's letters. */
enum {
  KSWEEP_ELEMENT_OTHER = 0,
  KSWEEP_ELEMENT_BOOL = 'b',
  KSWEEP_ELEMENT_INT = 'i',   /* of 1, 2, 4 or 8 bytes */
  KSWEEP_ELEMENT_UINT = 'u',  /* the same */
  KSWEEP_ELEMENT_FLOAT = 'f', /* of 2, 4 or 8 bytes */
  KSWEEP_ELEMENT_BFLOAT = 'V' /* of 2 bytes */
};

enum {
  KSWEEP_ARRAY_KEEPS_VALUES = 1 << 0,  /* an input that the host never alters, such as a graph's */
  KSWEEP_ARRAY_HAS_TOLERANCE = 1 << 1, /* `relative` and `absolute` replace the default */
  KSWEEP_ARRAY_ANY_ORDER = 1 << 2      /* an output whose elements may come in any order */
};

/* An array that the host allocates, between guard zones, and keeps until the problem is closed. */
typedef struct ksweep_array ksweep_array;
struct ksweep_array {
  uint32_t size;
  const char* name; /* for messages; NULL to be numbered. An answer's says where it is from. */
  uint32_t role;
  uint32_t element; /* its kind */
  uint32_t element_bytes;
  uint64_t count;

  /* The host sets these. */
  void* host;
  void* const* gpus; /* in a GPU trial's calls: its address on each of the context's GPUs */

  /* The plugin may change these until open returns. */
  uint32_t flags;
  const ksweep_array* initial; /* an input that is copied in before every run, in place of poison */
  const ksweep_array* answer;
  double relative, absolute;
  /* For an answer of KSWEEP_ELEMENT_OTHER: 1 if two elements match. Without it, their bytes must.
   */
  uint32_t (*matches)(const ksweep_array* output, const void* element, const void* right);
};

enum { KSWEEP_SUM = 0, KSWEEP_MIN = 1, KSWEEP_MAX = 2 };

typedef struct ksweep_context ksweep_context;
typedef struct ksweep_host ksweep_host;
struct ksweep_host {
  uint32_t size;
  void* state; /* the host's own */

  /* Any call: the reason for the status that is about to be returned. */
  void (*explain)(const ksweep_host*, const char* message);
  /* Any call but check_params. Phases nest, and an inner one's time is not the outer one's. Outside
   * `run` the host waits for the GPU at each mark; inside it, marks only read the host's clock and
   * are stored as parts of the sample. The phase "reference" is not charged to the time-out. */
  void (*begin_phase)(const ksweep_host*, const char* name);
  /* Returns the phase's own time in milliseconds. */
  double (*end_phase)(const ksweep_host*);
  /* prepare: credits this trial with work that an earlier trial did for both. */
  void (*add_phase)(const ksweep_host*, const char* name, double ms);
  /* open: feeds the stored hash of the input. check_params: feeds a hash of files that no parameter
   * names, such as headers; a resumed campaign repeats the trials for which it has changed. */
  void (*hash_input)(const ksweep_host*, const void* bytes, size_t count);
  /* open or prepare: what one run gets through, as in (1e9, "terms"). Without it, the bytes of the
   * input and output arrays. */
  void (*set_work)(const ksweep_host*, double amount, const char* unit);
  /* run, when the context's record_launches is set. */
  void (*record_launch)(const ksweep_host*, const ksweep_launch*);
  /* run, in a variant with KSWEEP_VARIANT_REPORTS_TIME. */
  void (*report_time)(const ksweep_host*, double ms);
  /* verify: a summary of the answer. */
  void (*set_output)(const ksweep_host*, const ksweep_value*);
  /* verify: how the answer was checked, as in "reference". */
  void (*verified_by)(const ksweep_host*, const char* method);

  /* Collective over the trial's ranks. With one rank they leave the data as it is. The data may be
   * on the trial's GPU, whose stream is then waited for. See collectives_failed. */
  void (*barrier)(const ksweep_host*);
  void (*broadcast)(const ksweep_host*, void* bytes, size_t count, uint32_t root);
  /* `type` is KSWEEP_INTEGER (int64_t) or KSWEEP_REAL (double); the result replaces `values`. */
  void (*all_reduce)(const ksweep_host*, void* values, size_t count, uint32_t type, uint32_t op);

  /* prepare: a warning, which becomes the trial's message unless it fails. save: a remark. */
  void (*warn)(const ksweep_host*, const char* message);

  /* 1 once another rank has failed or made another call. Collectives then do nothing, so return. */
  uint32_t (*collectives_failed)(const ksweep_host*);
  /* run, on several GPUs or ranks: GPU number `gpu` of this rank (0 on the CPU) has been given all
   * its own work, which is `share` of the whole, or 0 if unknown. That GPU's own time ends here. */
  void (*end_share)(const ksweep_host*, uint32_t gpu, double share);
  /* open or prepare. Without it, work in "bytes" is the demand, or else the arrays' bytes. */
  void (*set_demand)(const ksweep_host*, const ksweep_demand*);

  /* Since minor version 2. */
  /* open: makes an array of zeros like `wanted`, and sets `*made`. Return any failure as it is. */
  ksweep_status (*add_array)(const ksweep_host*, const ksweep_array* wanted, ksweep_array** made);
  /* open: an input has its values, which go into the stored hash. For fresh input the host may
   * alter them now, so derive answers from the array, and only after this call. */
  void (*input_filled)(const ksweep_host*, const ksweep_array*);
  /* open: outputs with no `answer` get theirs from `compute`, which writes them as a run would. It
   * is called with the context of a trial. */
  void (*set_reference)(const ksweep_host*, const char* name,
                        ksweep_status (*compute)(void* problem, const ksweep_context*));
  /* prepare: this trial cannot be verified, as when it is its own reference. */
  void (*mark_unverified)(const ksweep_host*, const char* reason);

  /* Since minor version 3. */
  /* open or prepare: a named fact to store with the trial, as what a reader assumed. It replaces an
   * earlier note of that name, and one from open goes with every trial of the problem. */
  void (*note)(const ksweep_host*, const ksweep_value*);
  /* open: the value of a parameter in the context's `unsettled`. Later calls get it, and trials are
   * stored as if the experiment had given it. */
  void (*settle_param)(const ksweep_host*, const ksweep_value*);
  /* prepare: before every run, and untimed, the host copies an input to `to`, which is the trial's
   * own memory on its first device, such as a __constant__ array. */
  void (*mirror_input)(const ksweep_host*, const ksweep_array*, void* to);
  /* save: appends to the answer's file whose name ends in a dot and `ending`, as "csv" or "x.npy".
   * The files appear once save has succeeded. Return any failure as it is. */
  ksweep_status (*write_answer)(const ksweep_host*, const char* ending, const void* bytes,
                                size_t count);
};

/* check_params and open get the problem's parameters and no device; a trial's calls get it all.
 * With several ranks, each makes every call but check_params, and has at most one GPU. */
struct ksweep_context {
  uint32_t size;
  const ksweep_host* host;
  uint64_t seed;
  const char* directory; /* the experiment file's folder */
  const ksweep_value* params;
  uint32_t param_count;
  const ksweep_value* expected; /* outputs that the experiment states; the host compares them */
  uint32_t expected_count;
  const ksweep_gpu* gpus; /* none in a CPU trial */
  uint32_t gpu_count;
  ksweep_shape block;
  ksweep_shape grid; /* all zero: the variant chooses */
  uint32_t threads;  /* the trial's in a CPU trial's prepare, reset and run; otherwise all */
  uint32_t rank, rank_count;
  uint32_t record_launches;
  /* For a problem that is fresh input: the arrays of the one that it stands beside. Else NULL. */
  const ksweep_array* const* original_arrays;
  uint32_t prepares_alone; /* 1 if prepare is being timed, and must reuse no other trial's work */
  /* The parameters with KSWEEP_PARAM_FOLLOWS_INPUT that the experiment left at their defaults. */
  const char* const* unsettled;
  uint64_t reuse;      /* in a trial's calls: how many runs its preparation is to serve */
  uint64_t save_limit; /* in save: the most things to list, where a run only counts them */
};

enum {
  KSWEEP_SCOPE_PROBLEM = 0, /* changes the input */
  KSWEEP_SCOPE_ANSWER = 1,  /* keeps the input and changes the answer */
  KSWEEP_SCOPE_SPEED = 2,   /* changes only the time */
  KSWEEP_SCOPE_CODE = 3,    /* the same, but check_params and open get it, as for a source file */
  KSWEEP_SCOPE_UNUSED = 4   /* only from choose_scopes */
};

enum {
  /* Left out, it is neither passed nor stored, so declaring it changes no problem's identity. */
  KSWEEP_PARAM_OPTIONAL = 1 << 0,
  /* Of the problem's scope: left out, open may replace its default. See settle_param. */
  KSWEEP_PARAM_FOLLOWS_INPUT = 1 << 1
};

typedef struct ksweep_param {
  uint32_t size;
  ksweep_value value; /* the name, the type and the default */
  uint32_t required;  /* 1 if there is no default */
  uint32_t scope;
  const char* help;
  uint32_t bounded; /* 1 if min and max hold */
  double min, max;
  /* Text: the allowed values. A path: prefixes, so that with "kron" the value "kron:20" is passed
   * on as it is, and with "*" any text that has no dot or slash. May be NULL. */
  const char* const* choices;
  const char* const* variants; /* those that a trial parameter applies to; NULL for all */
  uint32_t flags;
} ksweep_param;

enum {
  KSWEEP_VARIANT_GPU = 1 << 0,
  KSWEEP_VARIANT_ASYNC = 1 << 1,       /* run only enqueues work, so it can be gated */
  KSWEEP_VARIANT_PREFERRED = 1 << 2,   /* the kernel's "default" for its kind of device */
  KSWEEP_VARIANT_FIXED_BLOCK = 1 << 3, /* the block axis does not apply */
  KSWEEP_VARIANT_FIXED_GRID = 1 << 4,  /* the grid axis does not apply */
  KSWEEP_VARIANT_SERIAL = 1 << 5,      /* the threads axis does not apply */
  KSWEEP_VARIANT_USES_HOST = 1 << 6,   /* a GPU variant whose time depends on a quiet host */
  KSWEEP_VARIANT_REPORTS_TIME = 1 << 7,
  KSWEEP_VARIANT_SPLITS_OVER_GPUS = 1 << 8,  /* uses all of the context's GPUs */
  KSWEEP_VARIANT_SPLITS_OVER_RANKS = 1 << 9, /* shares the work with the other ranks */
  KSWEEP_VARIANT_READS_INPUT = 1 << 10,      /* its prepare depends on the input's values */
  /* Without KSWEEP_VARIANT_GPU: it starts a process that uses a GPU. It runs only where a sweep
   * names it, and is stored as the GPU's. Its context has the block, if one is given, and no GPU;
   * the parameter "gpu_ordinal" says which to use. */
  KSWEEP_VARIANT_STARTS_GPU_PROGRAM = 1 << 16
};

typedef struct ksweep_variant ksweep_variant;
struct ksweep_variant {
  uint32_t size;
  const char* name;
  const char* help;
  uint32_t flags;
  ksweep_shape block; /* the default; all zero means 256 */
  void* data;         /* the plugin's own */

  /* Optional. May allocate and make rearranged copies of the input. */
  ksweep_status (*prepare)(const ksweep_variant*, void* problem, const ksweep_context*,
                           void** trial);
  /* The timed region. */
  ksweep_status (*run)(const ksweep_variant*, void* problem, void* trial, const ksweep_context*);
  /* Optional. Follows every prepare that succeeded. */
  void (*release)(const ksweep_variant*, void* trial);
};

enum {
  KSWEEP_KERNEL_OPEN_PARAMS = 1 << 0,    /* undeclared parameters are passed on, as the problem's */
  KSWEEP_KERNEL_SPEED_CAPITALS = 1 << 1, /* but those with no lower-case letter have speed scope */
  /* An undeclared value that spells a number comes as one, with `real` and `text` set as well. */
  KSWEEP_KERNEL_OPEN_NUMBERS = 1 << 8
};

typedef struct ksweep_kernel ksweep_kernel;
struct ksweep_kernel {
  uint32_t size;
  const char* name;
  const char* help;
  uint32_t flags;
  const ksweep_param* const* params;
  const char* const* outputs;
  const ksweep_variant* const* variants;
  void* data; /* the plugin's own */

  /* Optional. Refuses bad problem parameters before the campaign starts. Quick, and no GPU. */
  ksweep_status (*check_params)(const ksweep_kernel*, const ksweep_context*);
  /* Optional. Builds the input. */
  ksweep_status (*open)(const ksweep_kernel*, const ksweep_context*, void** problem);
  /* Optional, for memory that is no array. Before every run: restores what a run changes, and
   * fills the answer with values that cannot be right. */
  ksweep_status (*reset)(void* problem, void* trial, const ksweep_context*);
  /* Optional. Checks the last run's answer; the GPU is idle, and the outputs are on the host. */
  ksweep_status (*verify)(void* problem, void* trial, const ksweep_context*);
  /* Optional. Follows every open that succeeded. */
  void (*close)(void* problem);
  /* Optional. Tells of trials that will probably be prepared next, so that their code can be
   * compiled in parallel. A trial may be told of twice, or never; the GPUs have no stream yet.
   * Nothing may go on running after it returns. A failure is left for prepare to report. */
  void (*foresee)(void* problem, const ksweep_context* const* trials);
  /* Optional. The output by which answers are ranked before their times, the least first. */
  const char* cost;
  /* Optional, with open parameters. The context has one value of each parameter of a sweep, and
   * `scopes` their scopes in the same order. It may change those of the undeclared ones; a name
   * that is unused with all of the sweep's values is refused. Quick, and no GPU. */
  ksweep_status (*choose_scopes)(const ksweep_kernel*, const ksweep_context*, uint32_t* scopes);
  /* Optional. Compiles a problem's trials for an architecture such as "sm_90", without opening it
   * and with no GPU. Each trial gets a status, and the reason through its own context's host. */
  ksweep_status (*compile)(const ksweep_kernel*, const ksweep_context* problem,
                           const ksweep_context* const* trials, const char* architecture,
                           ksweep_status* statuses);
  /* Optional, for `--save`; without it the host writes each output array as .npy. Follows a verify
   * that passed, with the outputs on the host, and on rank 0 alone. See write_answer. */
  ksweep_status (*save)(void* problem, void* trial, const ksweep_context*);
};

typedef struct ksweep_plugin {
  uint32_t abi_major; /* these three members come first in every version */
  uint32_t abi_minor;
  uint32_t size;
  const char* compiler;  /* may be NULL */
  uint32_t cuda_version; /* CUDART_VERSION; 0 if built without CUDA */
  const ksweep_kernel* const* kernels;
} ksweep_plugin;

/* The one symbol that a plugin exports. It touches no GPU. */
KSWEEP_EXPORT const ksweep_plugin* ksweep_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif /* KSWEEP_ABI_H */
