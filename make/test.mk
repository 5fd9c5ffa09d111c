# Each tests/**/test_*.c is a cmocka suite, and each tests/e2e/test_*.py drives the real program.

SUITE_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
SUITES := $(patsubst %.c,$(BUILD)/%,$(SUITE_SOURCES))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c) $(QUIC_WRITER_SOURCES))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Other files add the programs that the end-to-end tests need.
.PHONY: test test-unit test-e2e test-programs test-sanitized test-e2e-sanitized test-threads test-packages
test: test-unit test-e2e

test-packages:
	@$(call require,$(call lacking,cmocka:libcmocka-dev) \
		$(foreach tool,python3 tmux tshark,$(if $(shell command -v $(tool)),,$(tool))))

$(call objects,$(SUITE_SOURCES)) $(SUPPORT_OBJECTS): | test-packages

$(SUITES): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT_OBJECTS) $(ANALYZER_OBJECTS)
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(LINK) -lcmocka

test-unit: $(SUITES)
	@set -e; for suite in $(SUITES); do $$suite; done

test-programs: all
test-e2e: test-programs | test-packages node
	SPRITECAP_BUILD=$(abspath $(BUILD)) python3 -B tests/e2e/run.py $(E2E)

# Tests that cap memory or look at terminals are left out, as the sanitizers get in their way.
test-e2e-sanitized: E2E = $(patsubst %,test_%.py,report rows gates inputs maps repack command_line verdicts recordings privacy http2 fields play cores)
test-e2e-sanitized: test-e2e

test-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' HARDENING= test-unit test-e2e-sanitized

test-threads:
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' HARDENING= \
		$(addprefix $(BUILD)/threads/,spritecap make-island-game tests/dissect/base/test_conveyor)
	$(BUILD)/threads/tests/dissect/base/test_conveyor
	SPRITECAP_BUILD=$(abspath $(BUILD)/threads) python3 -B tests/e2e/run.py test_cores.py

# The program with one more row in its table of protocols, for test_new_protocol.py.
$(BUILD)/toy/table.c: dissect/protocols/table.c
	@mkdir -p $(@D)
	@sed 's/^#define PROTOCOLS(X)/& X(protocol_toy)/' $< >$@

$(BUILD)/spritecap-toy: $(call objects,$(BUILD)/toy/table.c tests/e2e/toy_protocol.c) $(TUI_OBJECTS) \
		$(filter-out %/protocols/table.o,$(ANALYZER_OBJECTS))
	@echo "LD $@"
	@$(LINK)

test-programs: $(BUILD)/spritecap-toy
