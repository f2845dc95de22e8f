# SPDX-License-Identifier: MIT
# "make install" and "make uninstall", as a part of tools/user.mk. The module is DKMS's to install.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
SYSTEMD_DIR ?= $(PREFIX)/lib/systemd/system
UDEV_DIR ?= $(PREFIX)/lib/udev/rules.d
# The man page quotes its --help, so a cross build must name one that runs here.
HELP_COMMAND ?= $(O)/bin/pmupipe

FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@PREFIX@|$(PREFIX)|' -e 's|@BINDIR@|$(BINDIR)|' \
	-e 's|@LIBDIR@|$(LIBDIR)|'

# Each takes a directory and the files for it.
install_data = install -D -m 644 -t '$(DESTDIR)$(1)' $(2)
install_program = install -D -t '$(DESTDIR)$(1)' $(2)
install_link = ln -sf $(SONAME) '$(DESTDIR)$(1)/$(2)'
write_filled = $(FILL_IN) | install -D -m 644 /dev/stdin '$(DESTDIR)$(1)/$(2)'
install_filled = @<tools/dist/$(or $(3),$(2)) $(write_filled)
install_man_page = @page=$$(tools/dist/man-page $(HELP_COMMAND)) && printf '%s\n' "$$page" | $(write_filled)
remove = rm -f $(foreach name,$(notdir $(2)),'$(DESTDIR)$(1)/$(name)')

# $(call put,KIND,DIRECTORY,FILES[,TEMPLATE]): both targets read one list, so they cannot drift apart.
install: put = $(call install_$(1),$(2),$(3),$(4))
uninstall: put = $(call remove,$(2),$(3))

# The command looks for them there.
ADAPTER_DIR = $(dir $(BINDIR:/=))lib/pmupipe
DOC_DIR = $(PREFIX)/share/doc/pmupipe
define put_everything
	@case '$(PREFIX)' in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 1 ;; esac
	$(call put,program,$(BINDIR),$(O)/bin/pmupipe)
	$(call put,data,$(LIBDIR),$(ARCHIVE) $(O)/lib/$(SONAME))
	$(call put,link,$(LIBDIR),libpmupipe.so)
	$(call put,data,$(ADAPTER_DIR),$(ADAPTERS))
	$(call put,data,$(ADAPTER_DIR)/site,$(SITE))
	$(call put,data,$(PREFIX)/include,libshim/include/pmupipe.h)
	$(call put,data,$(PREFIX)/include/pmupipe,$(wildcard libshim/include/pmupipe/*.h uapi/*.h))
	$(call put,data,$(UDEV_DIR),tools/dist/60-pmupipe.rules)
	$(call put,data,$(DOC_DIR),README.md CHANGELOG.md)
	$(call put,data,$(DOC_DIR)/Documentation,$(wildcard Documentation/*))
	$(call put,filled,$(LIBDIR)/pkgconfig,pmupipe.pc)
	$(call put,filled,$(PREFIX)/share/bash-completion/completions,pmupipe,completion.bash)
	$(call put,filled,$(SYSTEMD_DIR),pmupipe-flight.service)
	$(call put,filled,$(SYSTEMD_DIR),pmupipe-monitor.service)
	$(call put,filled,$(PREFIX)/share/man/man3,libpmupipe.3)
	$(call put,man_page,$(PREFIX)/share/man/man1,pmupipe.1)
endef

install: all
	$(put_everything)

# For a package. Otherwise, pip installs it.
PYTHON_DIR ?= $(PREFIX)/lib/python3/dist-packages
install-python: python
	$(call install_data,$(PYTHON_DIR)/pmupipe,$(PYTHON_EXTENSION) $(PYTHON_SOURCES))

# Other directories are shared, and may have been there before.
uninstall:
	$(put_everything)
	@rm -rf '$(DESTDIR)$(ADAPTER_DIR)/site/__pycache__'
	@for ours in '$(DESTDIR)$(ADAPTER_DIR)/site' '$(DESTDIR)$(ADAPTER_DIR)' \
		'$(DESTDIR)$(PREFIX)/include/pmupipe' '$(DESTDIR)$(DOC_DIR)/Documentation' \
		'$(DESTDIR)$(DOC_DIR)'; do \
		[ ! -d "$$ours" ] || rmdir --ignore-fail-on-non-empty "$$ours" || exit; \
	done

.PHONY: install install-python uninstall
