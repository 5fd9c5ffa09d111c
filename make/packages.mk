# The libraries, and a plain message when one is missing.

PKG_CONFIG ?= pkg-config

# Each is a pkg-config module and the Debian package that holds it.
DISSECT_MODULES := zlib:zlib1g-dev snappy:libsnappy-dev libbrotlidec:libbrotli-dev \
	libzstd:libzstd-dev yajl:libyajl-dev libxxhash:libxxhash-dev libcrypto:libssl-dev \
	libnghttp2:libnghttp2-dev libnghttp3:libnghttp3-dev libdeflate:libdeflate-dev
MODULES := $(DISSECT_MODULES) libbrotlienc:libbrotli-dev \
	libpcap:libpcap-dev libpng:libpng-dev libssl:libssl-dev ncursesw:libncurses-dev

module_names = $(foreach pair,$1,$(firstword $(subst :, ,$(pair))))
has_module = $(shell $(PKG_CONFIG) --exists $1 2>/dev/null && echo yes)
lacking = $(foreach pair,$1,$(if $(call has_module,$(call module_names,$(pair))),,$(lastword $(subst :, ,$(pair)))))

MISSING := $(if $(call has_module,$(call module_names,$(MODULES))),,$(call lacking,$(MODULES)))
MISSING += $(if $(shell command -v $(PKG_CONFIG)),,pkg-config)

# Debian 12 and Ubuntu 22.04 ship llhttp only as C sources, in node-llhttp.
LLHTTP_SOURCES ?= /usr/share/llhttp
LLHTTP_INCLUDE ?= $(dir $(firstword $(wildcard /usr/share/include/llhttp/llhttp.h /usr/include/llhttp.h $(LLHTTP_SOURCES)/llhttp.h)))
ifeq ($(call has_module,libllhttp),yes)
DISSECT_MODULES += libllhttp:libllhttp-dev
MODULES += libllhttp:libllhttp-dev
else ifneq ($(wildcard $(LLHTTP_SOURCES)/llhttp.c),)
LLHTTP_OBJECTS := $(addprefix $(BUILD)/obj/llhttp/,api.o http.o llhttp.o)
LLHTTP_CFLAGS := $(addprefix -isystem ,$(filter-out /usr/include/,$(LLHTTP_INCLUDE)))
else
MISSING += libllhttp-dev
LLHTTP_HINT := (Debian 12 and Ubuntu 22.04 have node-llhttp in place of libllhttp-dev)
endif

# As system headers, so that their warnings are not ours.
PACKAGE_CFLAGS := $(LLHTTP_CFLAGS) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(call module_names,$(MODULES)) 2>/dev/null))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(call module_names,$(MODULES)) 2>/dev/null)

# The program loads libpcap itself, and systems differ in what they call it.
LIBPCAP_SONAME := $(shell objdump -p $$($(PKG_CONFIG) --variable=libdir libpcap 2>/dev/null)/libpcap.so 2>/dev/null | \
	sed -n 's/ *SONAME *//p')
PACKAGE_CFLAGS += -DLIBPCAP_SONAME='"$(LIBPCAP_SONAME)"'

require = $(if $(strip $1),$(error Missing packages. On Debian or Ubuntu: sudo apt-get install $(sort $1) $(LLHTTP_HINT)))

.PHONY: packages
packages:
	@$(call require,$(MISSING))

$(BUILD)/obj/llhttp/%.o: $(LLHTTP_SOURCES)/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) -fPIC $(LLHTTP_CFLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -w -c -o $@ $<
