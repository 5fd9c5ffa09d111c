# The library, installation, and packages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions
OBJCOPY ?= objcopy

DOCDIR = $(DATADIR)/doc/spritecap
MANUAL := README.md CHANGELOG.md $(wildcard docs/*.md docs/*.png)
SAMPLE_FILES := $(wildcard samples/*.pcap samples/*.keys samples/maps/* samples/decoders/*) samples/README.md samples/library_example.c
GENERATED := $(addprefix $(BUILD)/help/,man bash zsh)

all: $(BUILD)/libspritecap.a $(GENERATED)

# One object whose only global names are the public ones, so that none can clash with a game's.
$(BUILD)/libspritecap.a: $(DISSECT_OBJECTS)
	@echo "AR $@"
	@$(CC) -r -nostdlib -o $(BUILD)/obj/spritecap.o $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='spritecap_*' $(BUILD)/obj/spritecap.o
	@rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/spritecap.o

$(GENERATED): $(BUILD)/help/%: $(BUILD)/spritecap
	@mkdir -p $(@D)
	@$< help $* >$@

define PKG_CONFIG_FILE
Name: spritecap
Description: Validation of game packets and maps
Version: $(VERSION)
Requires: $(call module_names,$(DISSECT_MODULES))
Cflags: -I$(INCLUDEDIR)
Libs: -L$(LIBDIR) -lspritecap -lm
endef

# Each is a mode, a source and a destination.
INSTALLED = \
	755:$(BUILD)/spritecap:$(BINDIR)/spritecap \
	644:$(BUILD)/libspritecap.a:$(LIBDIR)/libspritecap.a \
	644:$(BUILD)/spritecap.pc:$(LIBDIR)/pkgconfig/spritecap.pc \
	644:dissect/public/spritecap.h:$(INCLUDEDIR)/spritecap.h \
	644:$(BUILD)/help/man:$(DATADIR)/man/man1/spritecap.1 \
	644:$(BUILD)/help/bash:$(DATADIR)/bash-completion/completions/spritecap \
	644:$(BUILD)/help/zsh:$(ZSHDIR)/_spritecap \
	$(foreach file,$(MANUAL) $(SAMPLE_FILES),644:$(file):$(DOCDIR)/$(file))
part = $(word $2,$(subst :, ,$1))

.PHONY: install uninstall dist deb
install: export PC_TEXT = $(PKG_CONFIG_FILE)
install: $(BUILD)/spritecap $(BUILD)/libspritecap.a $(GENERATED)
	@rm -f $(BUILD)/spritecap.pc && printf '%s\n' "$$PC_TEXT" >$(BUILD)/spritecap.pc
	@set -e; $(foreach entry,$(INSTALLED),install -d "$(DESTDIR)$(dir $(call part,$(entry),3))"; \
		install -m $(call part,$(entry),1) $(call part,$(entry),2) "$(DESTDIR)$(call part,$(entry),3)";)
	@echo "Installed in $(DESTDIR)$(PREFIX)"

uninstall:
	@rm -f $(foreach entry,$(INSTALLED),"$(DESTDIR)$(call part,$(entry),3)")
	@rmdir $(foreach folder,docs samples/maps samples/decoders samples,"$(DESTDIR)$(DOCDIR)/$(folder)") "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true

DIST_FILES := Makefile README.md CHANGELOG.md .ci .clang-format .clang-tidy analyzer dissect docs make samples tests tui
dist:
	@mkdir -p $(BUILD)
	tar czf $(BUILD)/spritecap-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude=__pycache__ --transform='s,^,spritecap-$(VERSION)/,' $(DIST_FILES)

DEB_MAINTAINER ?= spritecap maintainers
DEB_WORK = $(abspath $(BUILD))/deb
deb:
	@$(call require,$(if $(shell command -v dpkg-shlibdeps),,dpkg-dev))
	@rm -rf $(DEB_WORK) && mkdir -p $(DEB_WORK)/debian && touch $(DEB_WORK)/debian/control
	@$(MAKE) install DESTDIR=$(DEB_WORK)/root PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	@echo 'int main(void) {}' | $(CC) -x c - -o $(DEB_WORK)/needs-libpcap -Wl,--no-as-needed -l:$(LIBPCAP_SONAME)
	@cd $(DEB_WORK) && strip root/usr/bin/spritecap && strip -g root/usr/lib/libspritecap.a && \
	gzip -9n root/usr/share/man/man1/spritecap.1 && install -d root/DEBIAN && \
	depends=$$(dpkg-shlibdeps -O root/usr/bin/spritecap needs-libpcap 2>shlibdeps.log) && printf '%s\n' \
		'Package: spritecap' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
		'Maintainer: $(DEB_MAINTAINER)' 'Section: net' 'Priority: optional' "Depends: $${depends#*=}" \
		'Description: packet capture inspector and protocol analyzer for game traffic' \
		' Dissects and validates Sprite v1, Hytopia and Custom Wars Tactics traffic and maps.' \
		>root/DEBIAN/control
	dpkg-deb --root-owner-group --build $(DEB_WORK)/root $(BUILD)
