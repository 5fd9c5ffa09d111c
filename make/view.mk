# The README's picture of the view. It needs tmux, Pillow and DejaVu Sans Mono.

.PHONY: screenshot
screenshot: $(BUILD)/spritecap
	python3 -B docs/screenshot.py --size 140x36 --keys '2 PgDn PgDn j' docs/screenshot.png \
		-- $(BUILD)/spritecap view samples/village-0x08.pcap
