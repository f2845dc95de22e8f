// SPDX-License-Identifier: MIT
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <unistd.h>

#include "codec/names.h"
#include "elf_file.h"

struct elf_file {
	Dwfl_Callbacks callbacks;
	char *debug_path;
	Dwfl *dwfl;
	bool is_arm64;
	struct pmupipe_reader bytes;
	GElf_Phdr *segments;
	size_t nr_segments;
	GElf_Phdr unwind_index;		/* all zero if there is none */
	struct symbol *symbols;		/* by address. Their flags rank aliases */
	size_t nr_symbols;
};

/* Of several names for one address the last wins: a global one, with few underscores. */
static uint32_t rank_of(const GElf_Sym *symbol, const char *name)
{
	size_t underscores = MIN(strspn(name, "_"), 7);

	return !!symbol->st_size << 5 | (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) << 4 |
	       (7 - underscores) << 1 | (GELF_ST_BIND(symbol->st_info) == STB_GLOBAL);
}

static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	return compare_u64(&left->start, &right->start) ?: (int)left->flags - (int)right->flags ?:
	       strcmp(right->name, left->name);
}

static void read_symbols(struct elf_file *file, Dwfl_Module *module, GElf_Addr bias)
{
	int nr = dwfl_module_getsymtab(module);

	for (int i = 1; i < nr; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section,
							   NULL, NULL);
		int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_OBJECT;

		/* Hand-written code may have a size but no type. */
		if ((type == STT_FUNC || type == STT_GNU_IFUNC ||
		     (type == STT_NOTYPE && symbol.st_size)) && *name && section != SHN_UNDEF)
			*append(file->symbols, file->nr_symbols) = (struct symbol) {
				(address - bias) & ~UINT64_C(1), symbol.st_size, (char *)name,
				rank_of(&symbol, name),
			};
	}
	sort(file->symbols, file->nr_symbols, compare_symbols);
}

static void read_segments(struct elf_file *file, Elf *elf)
{
	GElf_Phdr segment;
	GElf_Ehdr header;

	file->is_arm64 = gelf_getehdr(elf, &header) && header.e_machine == EM_AARCH64;
	file->bytes.data = (const uint8_t *)elf_rawfile(elf, &file->bytes.size);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			*append(file->segments, file->nr_segments) = segment;
		else if (segment.p_type == PT_GNU_EH_FRAME)
			file->unwind_index = segment;
	}
}

struct elf_file *elf_file_open(int fd, const char *path, pid_t pid)
{
	struct elf_file *file = zeroed(1, sizeof(*file));
	char *rooted = format("/proc/%d/root%s", pid, path);
	int own_fd = dup(fd);
	Dwfl_Module *module;
	GElf_Addr bias;
	Elf *elf;

	file->debug_path = format(":.debug:/usr/lib/debug:/proc/%d/root/usr/lib/debug", pid);
	file->callbacks.find_debuginfo = dwfl_standard_find_debuginfo;
	file->callbacks.debuginfo_path = &file->debug_path;
	file->dwfl = checked(dwfl_begin(&file->callbacks));
	module = own_fd < 0 ? NULL : dwfl_report_elf(file->dwfl, path,
						     access(rooted, F_OK) ? path : rooted, own_fd,
						     0, true);
	free(rooted);
	if (!module && own_fd >= 0)
		close(own_fd);
	dwfl_report_end(file->dwfl, NULL, NULL);
	elf = module ? dwfl_module_getelf(module, &bias) : NULL;
	if (!elf) {
		elf_file_close(file);
		return NULL;
	}
	read_segments(file, elf);
	read_symbols(file, module, bias);
	return file;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwfl_end(file->dwfl);
	free(file->debug_path);
	free(file->segments);
	free(file->symbols);
	free(file);
}

/* The file from @address on. Reading from it fails if that is in no segment. */
static struct pmupipe_reader bytes_at(const struct elf_file *file, uint64_t address)
{
	struct pmupipe_reader bytes = file->bytes;

	for (const GElf_Phdr *one = file->segments; one < file->segments + file->nr_segments;
	     one++) {
		if (address - one->p_vaddr < one->p_filesz) {
			pmupipe_seek(&bytes, address - one->p_vaddr + one->p_offset);
			return bytes;
		}
	}
	return (struct pmupipe_reader) { .failed = true };
}

static uint64_t index_entry(const struct elf_file *file, size_t nth, size_t field)
{
	uint64_t base = file->unwind_index.p_vaddr;
	struct pmupipe_reader entry = bytes_at(file, base + 12 + 8 * nth + 4 * field);

	return base + (int32_t)pmupipe_get_u32(&entry);
}

/*
 * A stripped file still says where each function lies, so that exceptions can pass through it.
 * libdw gives only the rows of such an entry. Its size is 0 if there is none.
 */
static struct symbol find_unwind_entry(const struct elf_file *file, uint64_t address)
{
	static const uint8_t usual_header[] = {
		1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
		DW_EH_PE_datarel | DW_EH_PE_sdata4,
	};
	struct pmupipe_reader index = bytes_at(file, file->unwind_index.p_vaddr), entry;
	const uint8_t *header = pmupipe_get(&index, 8);
	size_t low = 0, high = pmupipe_get_u32(&index);
	struct symbol found;

	if (index.failed || memcmp(header, usual_header, sizeof(usual_header)) != 0)
		return (struct symbol) {};
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index_entry(file, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return (struct symbol) {};
	/* Past the entry's length, its link to the common entry, and its start. */
	entry = bytes_at(file, index_entry(file, low - 1, 1) + 12);
	found = (struct symbol) { index_entry(file, low - 1, 0), pmupipe_get_u32(&entry) };
	return address - found.start < found.size ? found : (struct symbol) {};
}

static bool lacks_frame(const struct elf_file *file, const struct symbol *function)
{
	struct pmupipe_reader code = bytes_at(file, function->start);
	bool saves_link = false;

	for (uint64_t i = 0; file->is_arm64 && !code.failed && i < function->size / 4; i++) {
		uint32_t instruction = pmupipe_get_u32(&code);

		/* add x29, sp, #N */
		if ((instruction & 0xffc003ff) == 0x910003fd)
			return false;
		/* To the stack: stp xN, x30; stp x30, xN; str x30 */
		saves_link |= (instruction & 0xfe407fe0) == 0xa8007be0 ||
			      (instruction & 0xfe4003ff) == 0xa80003fe ||
			      (instruction & 0xfec003ff) == 0xf80003fe;
	}
	return saves_link;
}

static char *demangled(const char *symbol)
{
	/* A table that is not the dynamic one has the version in the name. */
	char *name = checked(strndup(symbol, strcspn(symbol, "@")));
	char *plain = cplus_demangle(name, DMGL_AUTO);

	free(plain ? name : NULL);
	return plain ?: name;
}

static struct symbol find_function(struct elf_file *file, uint64_t address)
{
	const struct symbol *named = symbol_before(file->symbols, file->nr_symbols, address);
	struct symbol found;

	if (named && address - named->start < named->size)
		found = (struct symbol) { named->start, named->size };
	else
		found = find_unwind_entry(file, address);
	if (found.size && named && named->start == found.start)
		found.name = demangled(named->name);
	found.flags = lacks_frame(file, &found) ? PMUPIPE_FUNCTION_NO_FRAME : 0;
	return found;
}

struct symbol elf_file_find(struct elf_file *file, uint64_t offset)
{
	for (const GElf_Phdr *one = file->segments; one < file->segments + file->nr_segments;
	     one++) {
		struct symbol found;

		if (offset - one->p_offset >= one->p_filesz)
			continue;
		found = find_function(file, offset - one->p_offset + one->p_vaddr);
		found.start += one->p_offset - one->p_vaddr;
		if (found.size)
			return found;
	}
	return (struct symbol) {};
}
