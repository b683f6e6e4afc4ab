// The program's subcommands.
#pragma once

#include "cli/arguments.h"

// Each command gives the exit status, or throws UserError.
namespace pipelint::cli {

inline constexpr int kClean = 0;
inline constexpr int kFindings = 1;
inline constexpr int kFailure = 2;

int run_check(const Arguments& arguments);
int run_explain(const Arguments& arguments);
int run_rules(const Arguments& arguments);
int run_init(const Arguments& arguments);
int run_inspect(const Arguments& arguments);
int run_compile(const Arguments& arguments);
int run_impact(const Arguments& arguments);
int run_ls(const Arguments& arguments);
int run_tickets(const Arguments& arguments);
int run_graph(const Arguments& arguments);
int run_report(const Arguments& arguments);
int run_lsp(const Arguments& arguments);

}  // namespace pipelint::cli
