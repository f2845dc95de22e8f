// SPDX-License-Identifier: MIT
/* Files are read and never mapped, since their owners may change them at any time. */
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <libiberty/demangle.h>
#include <unistd.h>

#include "codec/names.h"
#include "debug_file.h"
#include "elf_file.h"

#define MAX_TABLE_BYTES		(1 << 30)
#define MAX_SCANNED_BYTES	(64 << 10)
#define PLT_NAME		"[plt]"

struct elf_file {
	int fd;			/* the caller's */
	int debug_fd;		/* or -1 */
	Dwfl *dwfl;
	bool is_arm64;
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

static void read_symbols(struct elf_file *file, Dwfl_Module *module)
{
	GElf_Addr bias = 0;
	int nr = dwfl_module_getelf(module, &bias) ? dwfl_module_getsymtab(module) : 0;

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
}

/* Its stubs have no symbols, and on arm64 no unwind entries either. */
static void add_plt(struct elf_file *file, Elf *elf)
{
	Elf_Scn *one = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (one = elf_nextscn(elf, one))) {
		const char *name = gelf_getshdr(one, &header) ?
				   elf_strptr(elf, names, header.sh_name) : NULL;

		if (name && !strncmp(name, ".plt", strlen(".plt")))
			*append(file->symbols, file->nr_symbols) = (struct symbol) {
				header.sh_addr, header.sh_size, PLT_NAME,
			};
	}
}

static void read_segments(struct elf_file *file, Elf *elf)
{
	GElf_Phdr segment;
	GElf_Ehdr header;

	file->is_arm64 = gelf_getehdr(elf, &header) && header.e_machine == EM_AARCH64;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			*append(file->segments, file->nr_segments) = segment;
		else if (segment.p_type == PT_GNU_EH_FRAME)
			file->unwind_index = segment;
	}
}

static bool has_huge_table(Elf *elf)
{
	Elf_Scn *one = NULL;
	GElf_Shdr header;

	while ((one = elf_nextscn(elf, one)))
		if (gelf_getshdr(one, &header) && header.sh_size > MAX_TABLE_BYTES &&
		    header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOBITS)
			return true;
	return false;
}

/* The data of a module points to its descriptor. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	*elf = elf_begin(*(int *)*data, ELF_C_READ, NULL);
	if (*elf && has_huge_table(*elf)) {
		elf_end(*elf);
		*elf = NULL;
	}
	return -1;
}

/* A debug file is a module of its own, because libdw would map it. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *path, const char *link, GElf_Word checksum, char **found)
{
	errno = 0;
	return -1;
}

static Dwfl_Module *add_module(struct elf_file *file, const char *name, int *fd)
{
	Dwfl_Module *module = checked(dwfl_report_module(file->dwfl, name, 0, 1));
	void **data;

	dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = fd;
	return module;
}

struct elf_file *elf_file_open(int fd, const char *path, pid_t pid)
{
	static const Dwfl_Callbacks callbacks = { find_elf, find_nothing };
	struct elf_file *file = zeroed(1, sizeof(*file));
	Dwfl_Module *module;
	GElf_Addr bias;
	Elf *elf;

	*file = (struct elf_file) { fd, -1, checked(dwfl_begin(&callbacks)) };
	module = add_module(file, "program", &file->fd);
	elf = dwfl_module_getelf(module, &bias);
	if (!elf) {
		elf_file_close(file);
		return NULL;
	}
	read_segments(file, elf);
	file->debug_fd = debug_file_open(elf, path, pid);
	if (file->debug_fd >= 0)
		read_symbols(file, add_module(file, "debug", &file->debug_fd));
	if (!file->nr_symbols)
		read_symbols(file, module);
	add_plt(file, elf);
	sort(file->symbols, file->nr_symbols, compare_symbols);
	return file;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwfl_end(file->dwfl);
	if (file->debug_fd >= 0)
		close(file->debug_fd);
	free(file->segments);
	free(file->symbols);
	free(file);
}

/* Returns the bytes read, which are none if @address is in no segment. */
static size_t read_at(const struct elf_file *file, uint64_t address, void *to, size_t size)
{
	for (const GElf_Phdr *one = file->segments; one < file->segments + file->nr_segments;
	     one++) {
		ssize_t got;

		if (address - one->p_vaddr >= one->p_filesz)
			continue;
		got = pread(file->fd, to, size, (off_t)(address - one->p_vaddr + one->p_offset));
		return MAX(got, 0);
	}
	return 0;
}

static uint32_t word_at(const struct elf_file *file, uint64_t address)
{
	uint32_t word = 0;

	read_at(file, address, &word, sizeof(word));
	return word;
}

static uint64_t index_entry(const struct elf_file *file, size_t nth, size_t field)
{
	uint64_t base = file->unwind_index.p_vaddr;

	return base + (int32_t)word_at(file, base + 12 + 8 * nth + 4 * field);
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
	uint32_t header = word_at(file, file->unwind_index.p_vaddr);
	size_t low = 0, high = word_at(file, file->unwind_index.p_vaddr + 8);
	struct symbol found;

	if (memcmp(&header, usual_header, sizeof(usual_header)) != 0)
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
	found = (struct symbol) { index_entry(file, low - 1, 0),
				  word_at(file, index_entry(file, low - 1, 1) + 12) };
	return address - found.start < found.size ? found : (struct symbol) {};
}

static bool lacks_frame(const struct elf_file *file, const struct symbol *function)
{
	uint32_t code[MAX_SCANNED_BYTES / 4];
	size_t size = read_at(file, function->start, code, MIN(function->size, sizeof(code)));
	bool saves_link = false;

	for (size_t i = 0; file->is_arm64 && i < size / 4; i++) {
		uint32_t instruction = code[i];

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
	/* The PLT's header saves the link register for the loader, but no stub does. */
	if (found.name && !strcmp(found.name, PLT_NAME))
		return found;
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
