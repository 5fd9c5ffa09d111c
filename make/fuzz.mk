# libFuzzer on our own parsers, and line coverage. Both need clang.

FUZZ_SECONDS ?= 600
FUZZ_QUICK_RUNS ?= 3000
FUZZ_BUILD := $(BUILD)/fuzz
COVERAGE_BUILD := $(BUILD)/coverage

FUZZ_SUPPORT := $(patsubst %,tests/support/%.c,arena game pcapng quic_talk talk tls_talk trace) $(QUIC_WRITER_SOURCES)

$(BUILD)/fuzzer: $(call objects,$(wildcard tests/fuzz/*.c) $(FUZZ_SUPPORT)) $(ANALYZER_OBJECTS)
	@echo "LD $@"
	@$(LINK) -fsanitize=fuzzer

# $1 is a build folder that has a fuzzer.
fuzz_quickly = rm -rf $1/quick && sh tests/fuzz/run.sh $1/fuzzer $1/quick -seed=1 -runs=$(FUZZ_QUICK_RUNS)

.PHONY: fuzz fuzz-quick fuzz-program fuzz-packages coverage
fuzz-packages:
	@$(call require,$(if $(shell command -v clang-$(LLVM)),,clang-$(LLVM) libclang-rt-$(LLVM)-dev) \
		$(if $(shell command -v llvm-cov-$(LLVM)),,llvm-$(LLVM)))

fuzz-program: fuzz-packages
	@$(MAKE) CC=clang-$(LLVM) BUILD=$(FUZZ_BUILD) HARDENING= \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/fuzzer

fuzz: fuzz-program
	@sh tests/fuzz/run.sh $(FUZZ_BUILD)/fuzzer $(FUZZ_BUILD)/corpus -max_total_time=$(FUZZ_SECONDS)

fuzz-quick: fuzz-program
	@$(call fuzz_quickly,$(FUZZ_BUILD))

coverage: export LLVM_PROFILE_FILE = $(abspath $(COVERAGE_BUILD))/profiles/%m.profraw
coverage: fuzz-packages
	@rm -rf $(COVERAGE_BUILD)/profiles
	@$(MAKE) CC=clang-$(LLVM) BUILD=$(COVERAGE_BUILD) HARDENING= \
		CFLAGS='-O1 -fprofile-instr-generate -fcoverage-mapping -fsanitize=fuzzer-no-link' \
		$(COVERAGE_BUILD)/fuzzer test-unit
	@$(call fuzz_quickly,$(COVERAGE_BUILD))
	@LLVM=$(LLVM) sh tests/fuzz/coverage.sh $(COVERAGE_BUILD) $(COVERAGE_BUILD)/fuzzer
