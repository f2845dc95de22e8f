# SPDX-License-Identifier: GPL-2.0-only

ifdef CONFIG_MODULES
ifneq ($(CONFIG_ARM64)$(CONFIG_HW_PERF_EVENTS)$(CONFIG_HIGH_RES_TIMERS),yyy)
$(error pmupipe needs a kernel with CONFIG_ARM64, CONFIG_HW_PERF_EVENTS and CONFIG_HIGH_RES_TIMERS)
endif
endif

obj-m := pmupipe.o
pmupipe-y := $(addprefix kmod/,main.o ioctl.o capture.o selection.o sampler.o \
	writer.o counters.o ring.o pmu.o tracker.o comm_cache.o task_counts.o \
	counts_file.o plan.o multiplex.o trigger.o trigger_state.o viewer.o \
	callchain.o clock.o)

obj-$(PMUPIPE_TEST_MODULES) += $(addprefix selftests/kmod/,irq_masker.o empty_timer.o \
	greedy_pmu.o own_codes.o core_types.o clock_sandwich.o)

ccflags-y := -I$(src)/uapi -I$(obj)/kmod

# Vendors backport, so a version number says little: compile each probe instead.
probes := HRTIMER_SETUP VM_FLAGS_MOD KMEMCG_PAGE_TYPE PMU_CNTR_MASK SWITCH_PREV_STATE \
	EXIT_GROUP_DEAD TASK_PRIVATE_STATE TASK_THROTTLED TASK_EXEC_STATE

quiet_cmd_probe = PROBE   $@
      cmd_probe = for probe in $(probes); do \
		if $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
			$(KBUILD_CFLAGS) -include linux/compiler_types.h -DMODULE \
			-DKBUILD_MODNAME='"probe"' -DPROBE_$$probe -Wno-error \
			-Werror=implicit-function-declaration -fsyntax-only $< 2>/dev/null; \
		then echo "$(pound)define HAVE_$$probe"; fi; done >$@

$(obj)/kmod/probed.h: $(src)/kmod/probe.c $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(pmupipe-y) $(addprefix selftests/kmod/,empty_timer.o clock_sandwich.o)): \
	$(obj)/kmod/probed.h

targets += kmod/probed.h
clean-files := kmod/probed.h
