# The sample captures and the demo server, which share one game.

VILLAGE_OBJECTS := $(call objects,samples/art.c samples/canvas.c samples/village.c)

$(BUILD)/make-samples: $(call objects,samples/make_samples.c)
$(BUILD)/demo-server: $(call objects,samples/demo_server.c samples/demo_client.c)
$(BUILD)/make-samples $(BUILD)/demo-server: $(VILLAGE_OBJECTS) $(ANALYZER_OBJECTS)
	@echo "LD $@"
	@$(LINK)

.PHONY: samples demo
all: $(BUILD)/demo-server
test-programs: $(BUILD)/make-samples

samples: $(BUILD)/make-samples
	$(BUILD)/make-samples samples

demo: all
	@: >$(BUILD)/demo.log; $(BUILD)/demo-server --port 0 >$(BUILD)/demo.log & server=$$!; \
	trap 'kill $$server 2>/dev/null' EXIT; trap : INT; \
	until [ -s $(BUILD)/demo.log ]; do kill -0 $$server || exit 2; sleep 0.1; done; \
	$(BUILD)/spritecap "$$(sed -n 's/^listening on //p' $(BUILD)/demo.log)"
