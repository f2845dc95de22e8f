# SPDX-License-Identifier: GPL-2.0-only
# Called by the top Makefile, with FOR (host or guest), BUILD and KSELFTEST.
#
#   host/       needs no device; runs on the host and in the guest
#   files/      the command on written captures; runs on the host
#   guest/      needs the module and four CPUs that run at once
#   icount/     needs the module, one CPU and exact instruction counts
#   icount-smp/ needs the module, four CPUs and exact time
#   boards/     each needs the board that it is named after
#   python/     needs Python; runs on the host and in the guest
#   llama/      needs the module and llama.cpp
#   runtimes/   needs the module, ONNX Runtime and PyTorch
#   debug/      needs the debug kernel
#   checkout/   tests the build and the guest tools, from the source tree
#   packages/   tests the Debian packages in an arm64 Debian, from the source tree
#   released/   what releases have promised, for checkout/promises.sh
#   fuzz/       libFuzzer targets, for "make fuzz"
#   kmod/       modules for tests, which Kbuild builds beside ours
#   lib/        shared code, and programs that the tests run

SUITES := host files python \
	$(if $(filter guest,$(FOR)),guest icount icount-smp boards debug llama runtimes)
OUTPUT := $(BUILD)/selftests

TEST_GEN_PROGS := $(basename $(wildcard $(SUITES:=/*.c)))
TEST_GEN_FILES := $(basename $(wildcard lib/*.c)) lib/armnn_network \
	$(patsubst lib/plugins/%.c,lib/%.so,$(wildcard lib/plugins/*.c)) lib/tiny_spans_shared \
	lib/functions.debug lib/functions_stripped \
	$(wildcard $(SUITES:=/*.sh) lib/*.sh lib/*.py) run-suite
LOCAL_HDRS := $(wildcard lib/*.h ../uapi/*.h ../libshim/*/*.h) $(BUILD)/lib/libpmupipe.a

CFLAGS += -O2 -g -Wall $(if $(WERROR),-Werror) -pthread -I$(KSELFTEST) -Ilib \
	-I../uapi -I../libshim/include -I../libshim
LDLIBS += $(BUILD)/lib/libpmupipe.a -luring -lm
ifdef SYSROOT
CFLAGS += -isystem $(SYSROOT)/usr/include -L$(SYSROOT)/usr/lib/aarch64-linux-gnu
endif

$(shell mkdir -p $(addprefix $(OUTPUT)/,$(SUITES) lib))

include $(KSELFTEST)/lib.mk

# run-suite runs whatever it finds, so a removed test must not linger.
$(shell rm -f $(filter-out $(TEST_GEN_PROGS) $(TEST_GEN_FILES),$(wildcard $(OUTPUT)/*/*)))

$(OUTPUT)/lib/armnn_network: ../tools/examples/armnn_network.cpp
	$(call msg,CXX,,$@)
	$(Q)$(CROSS_COMPILE)g++ $(filter-out -D_GNU_SOURCE%,$(CFLAGS)) $< -Wl,--allow-shlib-undefined -larmnn -o $@

$(OUTPUT)/lib/%.so: lib/plugins/%.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -shared -fPIC -Wl,--exclude-libs,ALL $< $(LDLIBS) -o $@

$(OUTPUT)/lib/tiny_spans_shared: lib/tiny_spans.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) $< -L$(BUILD)/lib -Wl,-rpath-link,$(SYSROOT)/usr/lib/aarch64-linux-gnu \
		-lpmupipe -o $@

$(OUTPUT)/lib/functions.debug: $(OUTPUT)/lib/functions
	@$(CROSS_COMPILE)objcopy --only-keep-debug $< $@

$(OUTPUT)/lib/functions_stripped: $(OUTPUT)/lib/functions $(OUTPUT)/lib/functions.debug
	@$(CROSS_COMPILE)objcopy --strip-all --add-gnu-debuglink=$(word 2,$^) $< $@

$(OUTPUT)/%.sh: %.sh
	@cp $< $@

$(OUTPUT)/%.py: %.py
	@cp $< $@

$(OUTPUT)/run-suite: run-suite
	@cp $< $@
