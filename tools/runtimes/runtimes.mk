# SPDX-License-Identifier: MIT
# What "record --operators" loads into programs, as a part of tools/user.mk.

RUNTIMES_DIR := $(O)/lib/pmupipe
ADAPTERS := $(addprefix $(RUNTIMES_DIR)/,preload.so ggml.so onnxruntime.so torch.so)
SITE := $(patsubst tools/runtimes/%,$(RUNTIMES_DIR)/%,$(wildcard tools/runtimes/site/*.py))
# They see only the public headers.
ADAPTER_FLAGS := -D_GNU_SOURCE -Iuapi -Ilibshim/include -Itools/runtimes -fPIC -fvisibility=hidden \
	$(if $(SYSROOT),-isystem $(SYSROOT)/usr/include)
adapter_objects = $(call objects,$(patsubst %,tools/runtimes/%.c,log $(1)))

all: $(ADAPTERS) $(SITE)

$(O)/obj/tools/runtimes/%.o: PROJECT_FLAGS := -std=gnu11 $(ADAPTER_FLAGS)

$(O)/obj/%.o: %.cpp tools/user.mk
	@echo "  CXX     $@"
	@mkdir -p $(@D)
	@$(CXX) -std=gnu++17 $(ADAPTER_FLAGS) $(filter-out %-prototypes,$(WARNINGS)) $(CPPFLAGS) \
		$(CFLAGS) -MMD -MP -c $< -o $@

$(RUNTIMES_DIR)/preload.so: $(call adapter_objects,preload)
$(RUNTIMES_DIR)/ggml.so: $(call adapter_objects,ggml/* hook node_names openmp)
$(RUNTIMES_DIR)/onnxruntime.so: $(call adapter_objects,onnxruntime/* hook node_names)
$(RUNTIMES_DIR)/torch.so: $(call adapter_objects,hook node_names openmp) \
	$(O)/obj/tools/runtimes/torch/adapter.o
$(RUNTIMES_DIR)/onnxruntime.so: ADAPTER_LIBS := -ljansson
$(RUNTIMES_DIR)/torch.so: ADAPTER_LIBS := -lstdc++

# Never unloaded, since the runtime holds pointers to them.
$(ADAPTERS): | $(O)/lib/libpmupipe.so
	@echo "  LD      $@"
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-z,nodelete,-z,defs,-rpath,'$$ORIGIN/..' $^ -L$(O)/lib -lpmupipe \
		$(ADAPTER_LIBS) -ldl -o $@

$(RUNTIMES_DIR)/%.py: tools/runtimes/%.py
	@install -D -m 644 $< $@

# The Python module. One release's headers serve every later Python.
PYTHON_INCLUDE ?= $(firstword $(wildcard $(SYSROOT)/usr/include/python3*))
PYTHON_FLAGS = $(addprefix -isystem ,$(PYTHON_INCLUDE))
PYTHON_SOURCES := $(wildcard tools/runtimes/python/pmupipe/*.py* tools/runtimes/python/pmupipe/py.typed)
PYTHON_EXTENSION := $(O)/lib/python/pmupipe/_native.abi3.so

python: $(PYTHON_EXTENSION) $(PYTHON_SOURCES:tools/runtimes/%=$(O)/lib/%)

$(O)/obj/tools/runtimes/python/native.o: PROJECT_FLAGS += $(PYTHON_FLAGS) -fno-plt

# pip puts the library beside it.
$(PYTHON_EXTENSION): $(O)/obj/tools/runtimes/python/native.o | $(O)/lib/libpmupipe.so
	@echo "  LD      $@"
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-rpath,'$$ORIGIN' $^ -L$(O)/lib -lpmupipe -o $@

$(O)/lib/python/%: tools/runtimes/python/%
	@install -D -m 644 $< $@

.PHONY: python
