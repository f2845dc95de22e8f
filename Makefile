# SPDX-License-Identifier: MIT
# The entry points. User space is built by tools/user.mk, the module by Kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
# The guest's kernel, and all that test-matrix covers.
KERNEL ?= 6.12
KERNELS ?= debug 6.12-rt 6.12-16k 5.10 6.1 6.12
BOARDS := many-cores big-little deep-idle no-irq wrong-irq isolated cortex-a53 max hidden-slots
# The longest come first.
TESTS = $(KERNEL):whole host files python
OTHER_TESTS = checkout llama $(KERNEL):host $(KERNEL):python \
	$(addsuffix :module,$(filter-out $(KERNEL),$(KERNELS))) $(BOARDS)
FUZZ_SECONDS ?= 600
CROSS := aarch64-linux-gnu-
# tools/lint builds elsewhere, with stricter flags.
OUT := build

MAKEFLAGS += --no-print-directory
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)
# Sets a shell variable to a directory of the guest's cache.
fetch = $(1)=$$(tools/vm/fetch $(2))

all:
	@$(MAKE) -f tools/user.mk O=$(OUT)/host

install-python: python
install uninstall python install-python:
	@$(MAKE) -f tools/user.mk O=$(OUT)/host $@

# For the kernel's run_kselftest.sh.
FOR ?= host
install-selftests: selftests-$(FOR)
	@selftests/install $(OUT)/$(FOR) $(or $(INSTALL_PATH),$(OUT)/kselftest)

deb:
	@tools/dist/make-deb $(DEB_ARCH)

record-abi: all
	@selftests/released/library-abi record

guest:
	@$(call fetch,sysroot,sysroot) && $(MAKE) -f tools/user.mk O=$(OUT)/guest \
		CC=$(CROSS)gcc CXX=$(CROSS)g++ AR=$(CROSS)ar SYSROOT=$$sysroot all bench-programs python

# selftests-host, selftests-guest
selftests-host: all python
python: all
selftests-guest: guest
selftests-%:
	@$(call fetch,tools,kernel-tools) && $(MAKE) -C selftests FOR=$* \
		KSELFTEST=$$tools/tools/testing/selftests BUILD=$(CURDIR)/$(OUT)/$* \
		$(if $(filter guest,$*),CROSS_COMPILE=$(CROSS) SYSROOT=$$(tools/vm/fetch sysroot))

# Kbuild writes beside the source, so each kernel gets a tree of links.
link_module_source = mkdir -p $(1)/kmod && ln -sfr Kbuild uapi $(1) && \
	ln -sfr $(filter-out %/probed.h,$(wildcard kmod/*.[ch])) $(1)/kmod
link_test_modules = mkdir -p $(1)/selftests/kmod && ln -sfr selftests/kmod/*.c $(1)/selftests/kmod

guest-module:
	@$(call link_module_source,$(OUT)/kmod-$(KERNEL))
	@$(call link_test_modules,$(OUT)/kmod-$(KERNEL))
	@$(call fetch,kernel,kernel-$(KERNEL)) && $(MAKE) -C $$kernel/build \
		M=$(CURDIR)/$(OUT)/kmod-$(KERNEL) ARCH=arm64 CROSS_COMPILE=$(CROSS) \
		CC=$(CROSS)gcc PMUPIPE_TEST_MODULES=m $(if $(WERROR),W=1 KCFLAGS=-Werror) modules

module:
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR). Install" \
		"linux-headers-$$(uname -r) (Debian, Ubuntu, Raspberry Pi OS), kernel-devel" \
		"(Fedora, Amazon Linux) or nvidia-l4t-kernel-headers (Jetson), or set KDIR." >&2; \
		exit 1; }
	@$(call link_module_source,build/kmod)
	$(MAKE) -C $(KDIR) M=$(CURDIR)/build/kmod modules

load: module
	test ! -d /sys/module/pmupipe || $(AS_ROOT) rmmod pmupipe
	$(AS_ROOT) insmod build/kmod/pmupipe.ko

need_arm64 = test "$$(uname -m)" = aarch64 || { echo "NATIVE=1 needs an arm64 machine;" \
	"'make $@' emulates one." >&2; exit 1; }
DEMO_NETWORK := -O2 tools/examples/armnn_network.cpp -larmnn -o build/demo/armnn_network

demo:
	@mkdir -p build/demo && cp tools/examples/demo.sh build/demo
ifeq ($(NATIVE),1)
	@$(need_arm64)
	@tools/install-deps build armnn demo
	@$(MAKE) all load
	@$(CXX) $(DEMO_NETWORK)
	@$(AS_ROOT) env PATH="$(CURDIR)/build/host/bin:$$PATH" build/demo/demo.sh
else
	@tools/vm/cc $(DEMO_NETWORK)
	@echo "In an emulated arm64 guest, where cycles follow the clock even during sleep."
	@tools/vm/run --kernel $(KERNEL) --icount --share build/demo -- ./demo.sh
endif

test:
	@KERNEL=$(KERNEL) selftests/run-all $(TESTS)

test-matrix:
	@selftests/run-all $(TESTS) $(OTHER_TESTS)

# What test-matrix adds to test.
test-other-kernels:
	@selftests/run-all $(OTHER_TESTS)

# ONNX Runtime and PyTorch, which take 1 GB.
test-runtimes:
	@selftests/run-all runtimes/torch.sh runtimes/onnxruntime.sh

test-packages:
	@selftests/run-suite packages

bench:
ifeq ($(NATIVE),1)
	@$(need_arm64)
	@tools/install-deps bench-native
	@$(MAKE) -f tools/user.mk O=build/host all bench-programs
	@$(call link_test_modules,build/kmod)
	@$(MAKE) load PMUPIPE_TEST_MODULES=m
	@$(AS_ROOT) env BENCH_CPU=$(BENCH_CPU) tools/bench/native build/host/bin \
		build/kmod/selftests/kmod
else
	@tools/install-deps bench
	@tools/bench/host; host=$$?; echo; tools/bench/page || host=1; echo; \
		KERNEL=$(KERNEL) tools/bench/run && exit $$host
endif

fuzz:
	@selftests/fuzz/run $(FUZZ_SECONDS)

lint:
	@tools/lint

clean:
	rm -rf build

print-kernels:
	@echo $(KERNELS)

.PHONY: all install uninstall python install-python test-runtimes \
	install-selftests deb record-abi guest guest-module module load demo test \
	test-matrix test-other-kernels test-packages bench fuzz lint clean print-kernels
