# The sample maps and the benchmark of the map formats, which share one island.

$(BUILD)/make-maps: $(call objects,samples/make_maps.c)
$(BUILD)/bench-maps: $(call objects,tests/bench/maps.c)
$(BUILD)/make-maps $(BUILD)/bench-maps: $(call objects,samples/island.c) $(ANALYZER_OBJECTS)
	@echo "LD $@"
	@$(LINK)

.PHONY: sample-maps
samples: sample-maps
test-programs: $(BUILD)/make-maps $(BUILD)/bench-maps

sample-maps: $(BUILD)/make-maps
	$(BUILD)/make-maps samples/maps
