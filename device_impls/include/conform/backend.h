/* The interface between conform and a backend.
 *
 * A plugin is a shared library that exports conform_abi_version and conform_open. It runs in a worker
 * process, which calls it from one thread. It may print freely.
 *
 * Compatibility: conform allocates every struct here, and structs grow only at their end, so a built
 * plugin works with later releases. For the same reason lists hold pointers, never structs.
 */
#ifndef CONFORM_BACKEND_H
#define CONFORM_BACKEND_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Every release of dlpack.h has the same include guard, so a plugin gets only the first that is included.
 * That must be its own, not the copy beside this file. A header in a place that is not tried here is either
 * included first, or named as in -DCONFORM_DLPACK_HEADER='"vendor/dlpack.h"'. 0.6 and later have one ABI. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if !defined(CONFORM_DLPACK_HEADER) && defined(__has_include)
#if __has_include(<dlpack.h>)
#define CONFORM_DLPACK_HEADER <dlpack.h>
#elif __has_include(<ATen/dlpack.h>)
#define CONFORM_DLPACK_HEADER <ATen/dlpack.h>
#elif __has_include(<dlpack/dlpack.h>)
#define CONFORM_DLPACK_HEADER <dlpack/dlpack.h>
#endif
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
#ifdef CONFORM_DLPACK_HEADER
#include CONFORM_DLPACK_HEADER
#else
#include "dlpack/dlpack.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CONFORM_ABI_VERSION 1
#define CONFORM_EXPORT __attribute__((visibility("default")))

/* DLPack's kDLBool, which its headers before 0.8 lack. One byte per element, 0 or 1. */
#define CONFORM_DL_BOOL 6

/* DLPack 1.1's codes for narrow floats, which older headers lack. Each has 8 bits, but for the last. */
#define CONFORM_DL_F8E4M3 10     /* kDLFloat8_e4m3fn */
#define CONFORM_DL_F8E4M3FNUZ 11 /* kDLFloat8_e4m3fnuz */
#define CONFORM_DL_F8E5M2 12     /* kDLFloat8_e5m2 */
#define CONFORM_DL_F8E5M2FNUZ 13 /* kDLFloat8_e5m2fnuz */
#define CONFORM_DL_F8E8M0 14     /* kDLFloat8_e8m0fnu */
#define CONFORM_DL_F4E2M1 17     /* kDLFloat4_e2m1fn, with 4 bits. s4 and u4 are kDLInt and kDLUInt with 4. */

typedef enum ConformStatus {
  CONFORM_DONE = 0,
  CONFORM_INVALID = 1,     /* The problem has no meaning. This is the only answer that is a refusal. */
  CONFORM_UNSUPPORTED = 2, /* The backend does not take this problem. */
  CONFORM_FAILED = 3       /* Something broke. The worker is restarted. */
} ConformStatus;

typedef struct ConformRange {
  size_t begin;
  size_t end;
} ConformRange;

typedef struct ConformTensor {
  /* dl.data is aligned to 256 bytes, and the first element is dl.byte_offset past it. dl.strides counts
   * elements and is never negative. It is NULL exactly when the layout is tiled.
   * Elements of 4 bits are two to a byte, the even one in the low half. The shape, the strides and ld still
   * count elements. The last axis has an even size and stride 1, and every row starts at a whole byte. */
  DLTensor dl;
  /* With strides: "row", "col", "channels_last", or "strided" for any others.
   * Tiled: "col32", "col4_4r2_8c", "col32_2r_4r4", "vnni4", "chw32", "chw4", and for the scales of
   * quantised operators "128x4", which is padded to whole tiles of 128 rows and 4 columns. */
  const char* layout;
  /* The leading dimension in elements, or 0 for "strided", "channels_last", "chw32", "chw4" and "128x4". */
  int64_t ld;
  /* The allocation around the tensor, guard bands included, for a backend that moves it to a device
   * itself. Only the `live` byte ranges of it matter: the inside of a gap over 1 MiB is left out. */
  void* allocation;
  size_t allocation_bytes;
  size_t num_live;
  const ConformRange* live;
} ConformTensor;

typedef enum ConformAttrKind {
  CONFORM_ATTR_NONE = 0, /* Left out, and has no constant default. */
  CONFORM_ATTR_INT = 1,
  CONFORM_ATTR_FLOAT = 2,
  CONFORM_ATTR_BOOL = 3, /* In `integer`, as 0 or 1. */
  CONFORM_ATTR_STRING = 4,
  CONFORM_ATTR_INTS = 5
} ConformAttrKind;

typedef struct ConformAttr {
  const char* name;
  ConformAttrKind kind;
  int32_t is_default; /* The value is the signature's default, or is NONE. */
  int64_t integer;
  double real;
  const char* string;
  size_t num_ints;
  const int64_t* ints;
} ConformAttr;

/* An output of a node that takes the memory of one of its inputs. Both are positions in the node. */
typedef struct ConformInPlace {
  size_t output;
  size_t input;
  int32_t is_update; /* The operator always changes this input. Otherwise the case asks for it. */
} ConformInPlace;

/* One operator call. It has not been validated: that is the backend's work, and is under test. */
typedef struct ConformNode {
  const char* name;
  const char* op;
  /* Every input of the signature, in order. A list, such as cat's, repeats its name for each member.
   * One of ConformBackend's `keywords` is here, or among the attributes, only if the case uses it. */
  size_t num_inputs;
  const char* const* input_names;
  /* Every attribute of the signature, with the defaults filled in. */
  size_t num_attrs;
  const ConformAttr* const* attrs;
  /* In a graph, the values that the node reads (-1 for an absent input) and makes. In run_op these are
   * NULL and 0, since how many outputs there are is for the backend to infer. */
  const int32_t* inputs;
  size_t num_outputs;
  const int32_t* outputs;
  int32_t takes_list; /* Its inputs are the members of one list. */
  size_t num_in_place;
  const ConformInPlace* const* in_place;
} ConformNode;

/* Values are numbered from 0. The first num_inputs are the inputs, and one node makes each of the rest. */
typedef struct ConformGraph {
  size_t num_values;
  const char* const* value_names;
  size_t num_inputs;
  const ConformTensor* const* inputs;
  size_t num_nodes;
  const ConformNode* const* nodes; /* Each comes after the nodes that it reads from. */
  size_t num_outputs;
  const int32_t* outputs; /* Distinct, and each made by a node. */
} ConformGraph;

/* What conform does for the backend during one call. Memory is on the backend's device, poisoned and
 * guarded, and stays valid until the call returns. Strings are copied. When `output` or `scratch` returns
 * NULL, conform has recorded why, and the backend should return CONFORM_FAILED. */
typedef struct ConformHost ConformHost;
struct ConformHost {
  void* context;
  /* Allocates output `index` of the operator or graph, once. `layout` is any but "strided", and NULL means
   * "row". It is the backend's choice unless an attribute names it. An `ld` of 0 means the smallest.
   * For an output in place it returns that input's own tensor, whatever `layout` and `ld` are, and need not
   * be called. */
  const ConformTensor* (*output)(const ConformHost* host, size_t index, DLDataType dtype, int32_t rank,
                                 const int64_t* shape, const char* layout, int64_t ld);
  /* Workspace or intermediate results for node `node` (0 in run_op), aligned to 256 bytes. A node that
   * asks for scratch does not count as eliminated. */
  void* (*scratch)(const ConformHost* host, size_t node, size_t bytes);
  /* Says that work was launched for node `node`. The nodes of a graph never named here were eliminated. */
  void (*launched)(const ConformHost* host, size_t node);
  /* Says why the answer is not CONFORM_DONE. */
  void (*message)(const ConformHost* host, const char* text);
  /* Says which kernel ran, for the report. Several notes are joined. */
  void (*note)(const ConformHost* host, const char* text);
};

typedef struct ConformSetup ConformSetup;
struct ConformSetup {
  void* context;
  /* The value after `name=` on the command line, or NULL. An option that conform_open never asks for is
   * reported to the user as unknown. */
  const char* (*option)(const ConformSetup* setup, const char* name);
  /* Says why conform_open did not succeed. */
  void (*message)(const ConformSetup* setup, const char* text);
};

/* Zeroed by conform and filled by conform_open. Its strings must live until `close`. */
typedef struct ConformBackend {
  void* self; /* Passed to each function below. */
  const char* name;
  const char* version;
  const char* device;
  const char* driver;

  /* At least one of these. Without run_graph, conform runs a graph node by node. An absent optional input
   * is NULL in `inputs`. */
  ConformStatus (*run_op)(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                          const ConformHost* host);
  ConformStatus (*run_graph)(void* self, const ConformGraph* graph, const ConformHost* host);
  void (*close)(void* self);

  /* NULL, or a NULL-terminated list from "split_into_cat", "cancel_pair" and "split_into_matmul". */
  const char* const* fusions;
  /* Non-zero if the backend eliminates the nodes that conform's fusion table says, and no others. */
  int32_t exact_plan;

  /* Device memory. A backend that works in host memory leaves all of these zero. `allocate` aligns to 256
   * bytes, and returns NULL when the device is full. The other three return NULL, or the text of an error.
   * The copies are complete when they return. */
  DLDevice dl_device;
  void* (*allocate)(void* self, size_t bytes);
  void (*release)(void* self, void* memory);
  const char* (*copy_to_device)(void* self, void* to, const void* from, size_t bytes);
  const char* (*copy_to_host)(void* self, void* to, const void* from, size_t bytes);
  const char* (*synchronize)(void* self); /* Called after each run, if set. */

  /* What came after the first release is sent only to a backend that lists it here. Each is NULL, or a
   * NULL-terminated list, in which unknown names are ignored. A case file's own operators need no listing. */
  const char* const* operators; /* Stock operators, each with its updates and the dtypes that it names. */
  const char* const* keywords;  /* New inputs and attributes of older operators, as "OPERATOR.NAME". */
  /* From "f64", "s64", "s16", "f8e4m3", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "f8e8m0", "f4e2m1", "s4" and
   * "u4", and "mixed" for a matmul of two float dtypes. */
  const char* const* dtypes;
  const char* const* in_place; /* The operators whose outputs a case may give an input's memory. */
} ConformBackend;

/* Returns CONFORM_ABI_VERSION. */
CONFORM_EXPORT uint32_t conform_abi_version(void);

/* Returns CONFORM_DONE, CONFORM_INVALID for a bad option, or another status if the backend cannot run
 * on this machine. */
CONFORM_EXPORT ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend);

/* The address of a tensor's first element. */
static inline void* conform_data(const ConformTensor* tensor) {
  return (char*)tensor->dl.data + tensor->dl.byte_offset;
}

/* The attribute called `name`, or NULL if the operator has none of that name. */
static inline const ConformAttr* conform_attr(const ConformNode* node, const char* name) {
  for (size_t i = 0; i < node->num_attrs; ++i) {
    if (strcmp(node->attrs[i]->name, name) == 0) return node->attrs[i];
  }
  return NULL;
}

/* In run_op, the input called `name`, or NULL if it is absent. */
static inline const ConformTensor* conform_input(const ConformNode* node, const ConformTensor* const* inputs,
                                                 const char* name) {
  for (size_t i = 0; i < node->num_inputs; ++i) {
    if (strcmp(node->input_names[i], name) == 0) return inputs[i];
  }
  return NULL;
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
