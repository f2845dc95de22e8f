// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hook.h"

#ifdef __aarch64__
#define IS_CALL(type)	((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#else
#define IS_CALL(type)	((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#endif

/* Starts as all zero but for the first. */
struct cursor {
	const struct link_map *object;
	unsigned int nr_tables;		/* that have been begun */
	const Elf64_Rela *next, *end;
	const Elf64_Sym *symbols;
	const char *strings;
	const char *name;
	void **slot;
};

static uintptr_t dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
	for (size_t i = 0; object->l_ld && object->l_ld[i].d_tag; i++)
		if (object->l_ld[i].d_tag == tag)
			return object->l_ld[i].d_un.d_val;
	return 0;
}

/* The loader has relocated these, unless the section is read-only, as in the vDSO. */
static const void *dynamic_address(const struct link_map *object, Elf64_Sxword tag)
{
	uintptr_t address = dynamic_value(object, tag);

	return (const void *)(address && address < object->l_addr ? address + object->l_addr :
								    address);
}

static bool begin_table(struct cursor *cursor)
{
	static const int tags[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
	const struct link_map *object = cursor->object;

	if (cursor->nr_tables == 2)
		return false;
	cursor->symbols = dynamic_address(object, DT_SYMTAB);
	cursor->strings = dynamic_address(object, DT_STRTAB);
	cursor->next = dynamic_address(object, tags[cursor->nr_tables][0]);
	cursor->end = cursor->next +
		      dynamic_value(object, tags[cursor->nr_tables][1]) / sizeof(Elf64_Rela);
	if (cursor->nr_tables++)
		cursor->next += dynamic_value(object, DT_RELACOUNT);
	return true;
}

static bool next_call(struct cursor *cursor)
{
	do {
		while (cursor->next < cursor->end) {
			const Elf64_Rela *entry = cursor->next++;

			if (!IS_CALL(ELF64_R_TYPE(entry->r_info)))
				continue;
			cursor->name = cursor->strings +
				       cursor->symbols[ELF64_R_SYM(entry->r_info)].st_name;
			cursor->slot = (void **)(cursor->object->l_addr + entry->r_offset);
			return true;
		}
	} while (begin_table(cursor));
	return false;
}

struct link_map *object_at(const void *address)
{
	struct link_map *object;
	Dl_info info;

	return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* The handle stays open, since the address is kept. */
void *object_symbol(const struct link_map *object, const char *name)
{
	void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);

	return dlsym(RTLD_DEFAULT, name) ?: handle ? dlsym(handle, name) : NULL;
}

void *hook_target(const struct link_map *object, const char *name)
{
	struct cursor cursor = { object };
	Dl_info info;

	while (next_call(&cursor)) {
		if (strcmp(cursor.name, name) != 0)
			continue;
		/* Until a lazy call is bound, its slot points into the stubs. */
		if (dladdr(*cursor.slot, &info) && info.dli_saddr == *cursor.slot)
			return *cursor.slot;
		return object_symbol(object, name);
	}
	return NULL;
}

const char *hook_find_other(const struct link_map *object, const char *suffix, const char *known)
{
	struct cursor cursor = { object };

	while (next_call(&cursor)) {
		const char *found = strstr(cursor.name, suffix);

		if (found && !found[strlen(suffix)] && strcmp(cursor.name, known) != 0)
			return cursor.name;
	}
	return NULL;
}

bool hook_install(const struct link_map *object, const char *name, void *replacement)
{
	struct cursor cursor = { object };

	while (next_call(&cursor))
		if (!strcmp(cursor.name, name) && !hook_pointer(cursor.slot, replacement))
			return false;
	return true;
}

/* Returns what the loader has left as the protection of @page, if that is of this object. */
static int find_protection(struct dl_phdr_info *object, size_t size, void *page)
{
	uintptr_t mask = -(uintptr_t)getpagesize();
	int protection = 0;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *part = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;

		if ((uintptr_t)page < (start & mask) || (uintptr_t)page >= end)
			continue;
		if (part->p_type == PT_GNU_RELRO && (uintptr_t)page < (end & mask))
			return PROT_READ;
		if (part->p_type == PT_LOAD && part->p_flags == (PF_R | PF_W))
			protection = PROT_READ | PROT_WRITE;
	}
	return protection;
}

bool hook_pointer(void *const *slot, void *replacement)
{
	void *page = (void *)((uintptr_t)slot & -(uintptr_t)getpagesize());
	int protection = dl_iterate_phdr(find_protection, page);

	if (!protection || mprotect(page, getpagesize(), PROT_READ | PROT_WRITE))
		return false;
	__atomic_store_n((void **)slot, replacement, __ATOMIC_RELEASE);
	mprotect(page, getpagesize(), protection);
	return true;
}
