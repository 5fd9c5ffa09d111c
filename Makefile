# make            builds build/spritecap and the library
# make test       runs the tests
# docs/building.md lists the other targets and variables.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include make/toolchain.mk make/packages.mk

STANDARD := -std=c23
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla -Wundef \
	-Wno-missing-field-initializers
DEFINES := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DZLIB_CONST -DSPRITECAP_VERSION='"$(VERSION)"'
HARDENING ?= -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong
ALL_CFLAGS = $(STANDARD) -fPIC -fno-semantic-interposition -ftree-vectorize -pthread $(DEFINES) \
	$(PACKAGE_CFLAGS) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS)
LINK_HARDENING ?= -pie -Wl,-z,relro,-z,now
LINK = $(CC) -pthread $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(PACKAGE_LIBS) -lm

sources = $(sort $(shell find $1 -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

QUIC_WRITER_SOURCES := samples/quic_writer.c samples/webtransport_writer.c
DISSECT_OBJECTS := $(call objects,$(call sources,dissect)) $(LLHTTP_OBJECTS)
ANALYZER_OBJECTS := $(call objects,$(call sources,analyzer)) $(DISSECT_OBJECTS)
TUI_OBJECTS := $(call objects,$(call sources,tui))

.PHONY: all clean
all: $(BUILD)/spritecap

$(BUILD)/spritecap: $(TUI_OBJECTS) $(ANALYZER_OBJECTS)
	@echo "LD $@"
	@$(LINK)

# The file changes only when the flags do, and every object depends on it.
FLAGS_NOW = $(CC) $(ALL_CFLAGS) $(LINK_HARDENING) $(LDFLAGS)
$(BUILD)/flags: export TEXT = $(FLAGS_NOW)
$(BUILD)/flags: compiler packages
	@mkdir -p $(@D)
	@printf '%s\n' "$$TEXT" | cmp -s - $@ || printf '%s\n' "$$TEXT" >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

include $(filter-out make/toolchain.mk make/packages.mk,$(wildcard make/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
