// Random problems, as an operator's folder describes them. The fuzzer adds strides, offsets and layouts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "references/formula/attributes.h"
#include "references/operators/sampler.h"

namespace conform {

struct RandomTensor {
  std::string name;
  DType dtype;
  Shape shape;
  FillSpec fill;
  bool starts_with_one = false;  // Index 0 of the last axis holds 1, whatever the fill.
};

struct RandomNode {
  std::string op;
  std::vector<std::string> inputs;  // In signature order.
  std::vector<std::string> outputs;
  Attributes attrs;  // Only those that are given.
};

// With no `nodes`, the source's operator on `inputs`, which are named as in its signature.
struct RandomProblem {
  std::vector<RandomTensor> inputs;
  Attributes attrs;
  std::vector<RandomNode> nodes;
  std::vector<std::string> outputs;
};

// Moves one extent, rank or whole-number attribute a little, which may make the problem invalid.
void perturb(Sampler& rng, RandomProblem& drawn);

struct ProblemSource {
  std::string_view op;  // "graph" for graphs.
  // Gives a valid problem.
  RandomProblem (*draw)(Sampler& rng) = nullptr;
  int weight = 1;         // Its share of a run.
  int tiled_percent = 4;  // Of the inputs whose rank has a tiled layout.
  // Tries to make the problem invalid, in a way that no correct library accepts. The fuzzer checks the
  // result.
  void (*make_invalid)(Sampler& rng, RandomProblem& drawn) = perturb;
};

std::vector<ProblemSource> attention_problems();
std::vector<ProblemSource> elementwise_problems();
std::vector<ProblemSource> int8_gemm_problems();
std::vector<ProblemSource> matmul_problems();
std::vector<ProblemSource> packing_problems();
std::vector<ProblemSource> reshaping_problems();
std::vector<ProblemSource> rewrite_problems();
std::vector<ProblemSource> softmax_problems();
std::vector<ProblemSource> split_cat_problems();
std::vector<ProblemSource> weight_norm_problems();

}  // namespace conform
