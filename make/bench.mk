# `make bench` times every command. docs/performance.md has the method and the figures.

.PHONY: bench
bench: all $(BUILD)/bench-maps $(BUILD)/make-island-game
	SPRITECAP_BUILD=$(abspath $(BUILD)) python3 -B tests/bench/run.py $(BENCH)
