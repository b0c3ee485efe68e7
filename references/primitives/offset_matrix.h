// A matrix whose element (i, j) lies at rows[i] + columns[j] of a tensor, as a convolution's windows do.
#pragma once

#include <span>

#include "references/primitives/operand.h"

namespace conform::primitive {

// Precondition: each plane is dense, with elements of 2 bytes or more.
Operand gathered_matrix(const Operand& from, std::span<const int64_t> rows, std::span<const int64_t> columns);
// Precondition: each plane of both is dense, with elements of 8 bytes.
void scatter_matrix(const Operand& matrix, std::span<const int64_t> rows, std::span<const int64_t> columns,
                    const Operand& to);

}  // namespace conform::primitive
