# The tools' versions, and a plain message when one is too old.

OLDEST_GCC := 16
OLDEST_NODE := 26
# Formats and checks differ between releases, so LLVM's tools are called by their full names.
LLVM := 22

# $1 is a command that prints a version, $2 the oldest that will do, and $3 the complaint.
require_version = version=$$($1 2>/dev/null); [ "$${version%%.*}" -ge $2 ] 2>/dev/null || \
	{ echo "$3, and this is $${version:-missing}." >&2; exit 2; }

is_clang = $(findstring clang,$(shell $(CC) --version 2>/dev/null))

.PHONY: compiler node
compiler:
	@$(call require_version,$(CC) -dumpversion,$(if $(is_clang),$(LLVM),$(OLDEST_GCC)),CC ($(CC)) must be GCC $(OLDEST_GCC) or Clang $(LLVM) or later)

node:
	@$(call require_version,node -p process.versions.node,$(OLDEST_NODE),The tests need Node.js $(OLDEST_NODE) or later)
