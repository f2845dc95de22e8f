# SPDX-License-Identifier: MIT
# Builds the library and the programs into $(O), for the machine that CC targets.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
SONAME := libpmupipe.so.0

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wformat=2 \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -DPMUPIPE_VERSION='"$(VERSION)"' \
	-Iuapi -Ilibshim/include -Ilibshim -Itools/pmupipe -Itools/runtimes \
	$(if $(SYSROOT),-isystem $(SYSROOT)/usr/include)
SYSROOT_LIBS := $(SYSROOT)/usr/lib/aarch64-linux-gnu
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed \
	$(if $(SYSROOT),-L$(SYSROOT_LIBS) -Xlinker -rpath-link=$(SYSROOT_LIBS))

comma := ,
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))
programs = $(patsubst $(1)/%.c,$(O)/bin/$(2)%,$(wildcard $(1)/*.c))

LIBRARY := $(call objects,libshim/*/*.c)
COMMAND := $(call objects,tools/pmupipe/*.c tools/pmupipe/*/*.c tools/pmupipe/*/*/*.c)
COMMAND_LIBS := -ljansson -lzstd -ldw -lelf -liberty -lresolv -lncursesw -ltinfo
ARCHIVE := $(O)/lib/libpmupipe.a

all: $(ARCHIVE) $(O)/lib/libpmupipe.so $(O)/bin/pmupipe $(call programs,tools/examples,example-)

bench-programs: $(call programs,tools/bench,bench-)

$(O)/obj/%.o: %.c tools/user.mk
	@echo "  CC      $@"
	@mkdir -p $(@D) $(O)/bin $(O)/lib
	@$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(PIC) -MMD -MP -c $< -o $@

$(LIBRARY): PIC := -fPIC -fno-semantic-interposition
# Every program with a span links these, which run only now and then, so they are kept small.
# Debuggers have the tables of -g. Binding lazily would take more stack than a fiber may have.
SLOW_PATHS := $(addprefix profiler/,arena counts_fd detached paths process recorder request ring \
	sandbox thread thread_counters wait_page) base/directory codec/spans_client producer/link
$(SLOW_PATHS:%=$(O)/obj/libshim/%.o): PIC += -Os -fno-plt -fno-asynchronous-unwind-tables \
	-fno-unwind-tables
$(O)/obj/libshim/profiler/slow_path.o: PIC += -Os -fno-plt
$(O)/obj/libshim/profiler/span.o: PIC += -fno-plt

# These read each field of a record just after it was written, and one load of two would stall.
$(call objects,tools/pmupipe/read/*.c tools/pmupipe/model/*.c tools/pmupipe/model/stalls/*.c): \
	PIC := -fno-tree-slp-vectorize

PMUPIPE_DYGRAPHS ?= /usr/share/javascript/dygraphs
DYGRAPHS := $(PMUPIPE_DYGRAPHS)/dygraph.min.js
# The assembler embeds these, and the compiler's list of dependencies lacks them.
$(O)/obj/tools/pmupipe/output/html/assets.o: $(wildcard tools/pmupipe/output/html/assets/*) \
	$(DYGRAPHS)
$(O)/obj/tools/pmupipe/output/html/assets.o: PIC := -DDYGRAPHS='"$(DYGRAPHS)"'

$(DYGRAPHS):
	@echo "There is no $@: install libjs-dygraphs, or set PMUPIPE_DYGRAPHS to a" \
		"directory that has dygraph.min.js." >&2; exit 1

$(ARCHIVE): $(LIBRARY)
	@echo "  AR      $@"
	@rm -f $@ && $(AR) rcs $@ $^

# Never unloaded: its thread, and what runs at a thread's exit, would lose their code.
$(O)/lib/libpmupipe.so: $(LIBRARY) libshim/libpmupipe.map
	@echo "  LD      $@"
	@$(LINK) -shared -Wl,-z,nodelete,-soname,$(SONAME),--version-script=libshim/libpmupipe.map \
		$(LIBRARY) -luring -o $(@D)/$(SONAME)
	@ln -sf $(SONAME) $@

define link_program
	@echo "  LD      $@"
	@$(LINK) $^ -luring -lm $(1) -o $@
endef

# Static, because the command also uses the library's private codec.
$(O)/bin/pmupipe: $(COMMAND) $(ARCHIVE)
	$(call link_program,$(COMMAND_LIBS))

$(O)/bin/example-%: $(O)/obj/tools/examples/%.o $(ARCHIVE)
	$(call link_program)

$(O)/bin/bench-%: $(O)/obj/tools/bench/%.o $(ARCHIVE)
	$(call link_program)

# As a program that links with -lpmupipe gets it.
$(O)/bin/bench-span: $(O)/obj/tools/bench/span.o $(O)/lib/libpmupipe.so
	$(call link_program,-Wl$(comma)-rpath$(comma)'$$ORIGIN/../lib')

$(O)/bin/bench-synthetic: $(call objects,tools/bench/synthetic.c tools/pmupipe/record/compressor.c \
		tools/pmupipe/util/memory.c) $(ARCHIVE)
	$(call link_program,-lzstd)

$(O)/bin/fuzz-%: $(O)/obj/selftests/fuzz/%.o $(filter-out %/main.o,$(COMMAND)) $(ARCHIVE)
	$(call link_program,$(COMMAND_LIBS) -fsanitize=fuzzer)

include tools/runtimes/runtimes.mk
include tools/dist/install.mk

print-flags:
	@echo $(PROJECT_FLAGS) $(PYTHON_FLAGS)

print-version:
	@echo $(VERSION)

-include $(wildcard $(O)/obj/*/*/*.d $(O)/obj/*/*/*/*.d $(O)/obj/*/*/*/*/*.d)

.SECONDARY:
.PHONY: all bench-programs print-flags print-version
