# clang-format and clang-tidy, on all C code.

C_FILES := $(shell find dissect analyzer tui samples tests -name '*.[ch]' 2>/dev/null)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: format lint check-format check-includes
format:
	clang-format-$(LLVM) -i $(C_FILES)

lint: check-format check-includes $(TIDY_STAMPS)

check-format:
	@clang-format-$(LLVM) --dry-run --Werror $(C_FILES)

check-includes:
	@awk -f make/includes.awk $(filter dissect/% analyzer/% tui/%,$(C_FILES))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	@clang-tidy-$(LLVM) --quiet $< -- $(STANDARD) $(DEFINES) -Idissect/public $(PACKAGE_CFLAGS) $(WARNINGS) >$@.log 2>&1 \
		|| { cat $@.log; exit 1; }
	@touch $@
