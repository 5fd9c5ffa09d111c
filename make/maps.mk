# The sample maps, the benchmark of the map formats and the WebTransport sample, which share one island.

ISLAND_PROGRAMS := $(addprefix $(BUILD)/,make-maps bench-maps make-island-game)

$(BUILD)/make-maps: $(call objects,samples/make_maps.c)
$(BUILD)/bench-maps: $(call objects,tests/bench/maps.c)
$(BUILD)/make-island-game: $(call objects,samples/make_island_game.c $(QUIC_WRITER_SOURCES))
$(ISLAND_PROGRAMS): $(call objects,samples/island.c) $(ANALYZER_OBJECTS)
	@echo "LD $@"
	@$(LINK)

.PHONY: island-samples
samples: island-samples
test-programs: $(ISLAND_PROGRAMS)

island-samples: $(BUILD)/make-maps $(BUILD)/make-island-game
	$(BUILD)/make-maps samples/maps
	$(BUILD)/make-island-game samples/island
