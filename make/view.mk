# The README's picture of the view. It needs tmux, Pillow and DejaVu Sans Mono.

PYTHON ?= python3

.PHONY: screenshot
screenshot: $(BUILD)/spritecap
	$(PYTHON) -B docs/screenshot.py --size 140x24 --keys 'j Enter PgDn j j j j j j j j' docs/screenshot.png \
		-- $(BUILD)/spritecap view samples/village-0x08.pcap
