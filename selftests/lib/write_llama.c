// SPDX-License-Identifier: GPL-2.0-only
/*
 * write_llama [LAYERS]: writes a tiny llama with random Q4_0 weights to stdout, as GGUF. Its
 * vocabulary has the 256 bytes, so that it can be given a prompt.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH		256
#define HIDDEN		512
#define HEADS		4
#define VOCABULARY	512
#define ALIGNMENT	32
#define BLOCK_WEIGHTS	32
#define BLOCK_BYTES	18
/* 0.01, as a half. */
#define BLOCK_SCALE	0x211f
#define NR_KEYS		13
#define MAX_TENSORS	1024

enum { VALUE_U32 = 4, VALUE_I32, VALUE_F32, VALUE_TEXT = 8, VALUE_ARRAY };
enum { TENSOR_F32 = 0, TENSOR_Q4_0 = 2 };
enum { TOKEN_NORMAL = 1, TOKEN_UNKNOWN, TOKEN_CONTROL, TOKEN_BYTE = 6 };

/* Without rows, it is a vector of ones. */
static struct tensor {
	char name[48];
	uint64_t columns, rows;
} tensors[MAX_TENSORS];
static size_t nr_tensors, nr_written;

#define PUT(type, value)	(nr_written += fwrite(&(type) { value }, 1, sizeof(type), stdout))

static void put_text(const char *text)
{
	PUT(uint64_t, strlen(text));
	nr_written += printf("%s", text);
}

static void put_key(const char *key, uint32_t type)
{
	put_text(key);
	PUT(uint32_t, type);
}

static void put_number(const char *key, uint32_t number)
{
	put_key(key, VALUE_U32);
	PUT(uint32_t, number);
}

static void begin_list(const char *key, uint32_t type)
{
	put_key(key, VALUE_ARRAY);
	PUT(uint32_t, type);
	PUT(uint64_t, VOCABULARY);
}

static void put_vocabulary(void)
{
	static const char *const special[] = { "<unk>", "<s>", "</s>" };
	char text[16];

	put_key("tokenizer.ggml.model", VALUE_TEXT);
	put_text("llama");
	begin_list("tokenizer.ggml.tokens", VALUE_TEXT);
	for (int i = -3; i < VOCABULARY - 3; i++) {
		snprintf(text, sizeof(text), i < 256 ? "<0x%02X>" : "w%d", i);
		put_text(i < 0 ? special[i + 3] : text);
	}
	begin_list("tokenizer.ggml.scores", VALUE_F32);
	for (int i = 0; i < VOCABULARY; i++)
		PUT(float, 0);
	begin_list("tokenizer.ggml.token_type", VALUE_I32);
	for (int i = -3; i < VOCABULARY - 3; i++)
		PUT(int32_t, i == -3 ? TOKEN_UNKNOWN : i < 0 ? TOKEN_CONTROL :
			     i < 256 ? TOKEN_BYTE : TOKEN_NORMAL);
}

static void put_metadata(int nr_layers)
{
	put_key("general.architecture", VALUE_TEXT);
	put_text("llama");
	put_number("llama.block_count", nr_layers);
	put_number("llama.context_length", 512);
	put_number("llama.embedding_length", WIDTH);
	put_number("llama.feed_forward_length", HIDDEN);
	put_number("llama.attention.head_count", HEADS);
	put_number("llama.attention.head_count_kv", HEADS);
	put_number("llama.rope.dimension_count", WIDTH / HEADS);
	put_key("llama.attention.layer_norm_rms_epsilon", VALUE_F32);
	PUT(float, 0.00001F);
	put_vocabulary();
}

static void add(int layer, const char *name, uint64_t columns, uint64_t rows)
{
	struct tensor *tensor = &tensors[nr_tensors++];
	int length = layer < 0 ? 0 : sprintf(tensor->name, "blk.%d.", layer);

	snprintf(tensor->name + length, sizeof(tensor->name) - length, "%s.weight", name);
	tensor->columns = columns;
	tensor->rows = rows;
}

static void list_tensors(int nr_layers)
{
	static const char *const squares[] = { "attn_q", "attn_k", "attn_v", "attn_output" };

	add(-1, "token_embd", WIDTH, VOCABULARY);
	for (int layer = 0; layer < nr_layers; layer++) {
		add(layer, "attn_norm", WIDTH, 0);
		for (int i = 0; i < 4; i++)
			add(layer, squares[i], WIDTH, WIDTH);
		add(layer, "ffn_norm", WIDTH, 0);
		add(layer, "ffn_gate", WIDTH, HIDDEN);
		add(layer, "ffn_up", WIDTH, HIDDEN);
		add(layer, "ffn_down", HIDDEN, WIDTH);
	}
	add(-1, "output_norm", WIDTH, 0);
	add(-1, "output", WIDTH, VOCABULARY);
}

/* Each size is a multiple of the alignment. */
static void put_index(void)
{
	uint64_t offset = 0;

	for (const struct tensor *one = tensors; one < tensors + nr_tensors; one++) {
		put_text(one->name);
		PUT(uint32_t, one->rows ? 2 : 1);
		PUT(uint64_t, one->columns);
		if (one->rows)
			PUT(uint64_t, one->rows);
		PUT(uint32_t, one->rows ? TENSOR_Q4_0 : TENSOR_F32);
		PUT(uint64_t, offset);
		offset += one->rows ? one->columns * one->rows / BLOCK_WEIGHTS * BLOCK_BYTES :
				      one->columns * sizeof(float);
	}
	while (nr_written % ALIGNMENT)
		PUT(uint8_t, 0);
}

static void put_weights(const struct tensor *tensor)
{
	for (uint64_t i = 0; !tensor->rows && i < tensor->columns; i++)
		PUT(float, 1);
	for (uint64_t i = 0; i < tensor->columns * tensor->rows / BLOCK_WEIGHTS; i++) {
		PUT(uint16_t, BLOCK_SCALE);
		for (int word = 0; word < 4; word++)
			PUT(uint32_t, mrand48());
	}
}

int main(int argc, char **argv)
{
	int nr_layers = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;

	if (nr_layers < 1 || nr_layers > MAX_TENSORS / 10)
		return EXIT_FAILURE;
	srand48(1);
	list_tensors(nr_layers);
	nr_written = printf("GGUF");
	PUT(uint32_t, 3);
	PUT(uint64_t, nr_tensors);
	PUT(uint64_t, NR_KEYS);
	put_metadata(nr_layers);
	put_index();
	for (size_t i = 0; i < nr_tensors; i++)
		put_weights(&tensors[i]);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
