// An audit as text and as JSON.
#pragma once

#include <functional>
#include <string>

#include "harness/search/audit/score.h"
#include "reports/terminal.h"

namespace conform {

// The command that runs a variant on a case again.
using Rerun = std::function<std::string(const Case&, const Variant&)>;

std::string render_catalogue(std::span<const Variant> variants, TerminalStyle style);
// The findings come last, and the verdict on the last line.
std::string render_audit(const Audit& audit, const Rerun& rerun, TerminalStyle style);
std::string render_audit_json(const Audit& audit, const Rerun& rerun);

}  // namespace conform
