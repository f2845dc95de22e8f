# SPDX-License-Identifier: MIT
# "make install", as a part of tools/user.mk. The module is DKMS's to install.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
SYSTEMD_DIR ?= $(PREFIX)/lib/systemd/system
UDEV_DIR ?= $(PREFIX)/lib/udev/rules.d
# The man page quotes its --help, so a cross build must name one that runs here.
HELP_COMMAND ?= $(O)/bin/pmupipe

# $(call put,DIRECTORY,FILES)
put = install -D -m 644 -t '$(DESTDIR)$(1)' $(2)
FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@PREFIX@|$(PREFIX)|' -e 's|@BINDIR@|$(BINDIR)|' \
	-e 's|@LIBDIR@|$(LIBDIR)|'
# $(call put_filled,DIRECTORY,NAME): from standard input.
put_filled = $(FILL_IN) | install -D -m 644 /dev/stdin '$(DESTDIR)$(1)/$(2)'

install: all
	@case '$(PREFIX)' in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 1 ;; esac
	install -D -t '$(DESTDIR)$(BINDIR)' $(O)/bin/pmupipe
	$(call put,$(LIBDIR),$(ARCHIVE) $(O)/lib/$(SONAME))
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpmupipe.so'
	$(call put,$(PREFIX)/include,libshim/include/pmupipe.h)
	$(call put,$(PREFIX)/include/pmupipe,libshim/include/pmupipe/*.h uapi/*.h)
	$(call put,$(UDEV_DIR),tools/dist/60-pmupipe.rules)
	$(call put,$(PREFIX)/share/doc/pmupipe,README.md)
	$(call put,$(PREFIX)/share/doc/pmupipe/Documentation,Documentation/*)
	@<tools/dist/pmupipe.pc $(call put_filled,$(LIBDIR)/pkgconfig,pmupipe.pc)
	@<tools/dist/completion.bash $(call put_filled,$(PREFIX)/share/bash-completion/completions,pmupipe)
	@<tools/dist/pmupipe-flight.service $(call put_filled,$(SYSTEMD_DIR),pmupipe-flight.service)
	@<tools/dist/pmupipe-monitor.service $(call put_filled,$(SYSTEMD_DIR),pmupipe-monitor.service)
	@<tools/dist/libpmupipe.3 $(call put_filled,$(PREFIX)/share/man/man3,libpmupipe.3)
	@page=$$(tools/dist/man-page $(HELP_COMMAND)) && \
		printf '%s\n' "$$page" | $(call put_filled,$(PREFIX)/share/man/man1,pmupipe.1)

.PHONY: install
