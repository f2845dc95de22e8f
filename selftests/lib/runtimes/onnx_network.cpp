// SPDX-License-Identifier: GPL-2.0-only
/* onnx_network [profile|leak]: runs network.onnx five times, through the C++ API. */
#include <onnxruntime_cxx_api.h>

#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char **argv)
try {
	const std::string mode = argc > 1 ? argv[1] : "";
	const char *const input_name = "x", *const output_name = "y";
	const int64_t shape[] = { 1, 3, 64, 64 };
	std::vector<float> pixels(3UL * 64 * 64, 1);
	static Ort::Env environment;
	Ort::SessionOptions options;

	if (mode == "profile")
		options.EnableProfiling("own");
	Ort::Session session(environment, "network.onnx", options.Clone());
	const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
	const auto input = Ort::Value::CreateTensor(memory, pixels.data(), pixels.size(), shape, 4);

	for (int i = 0; i < 5; i++) {
		const auto outputs = session.Run({}, &input_name, &input, 1, &output_name, 1);

		printf("%a\n", outputs[0].GetTensorData<float>()[0]);
	}
	if (mode == "leak") {
		Ort::AllocatorWithDefaultOptions allocator;

		printf("'%s'\n", session.EndProfilingAllocated(allocator).get());
		session.release();
	}
} catch (const std::exception &error) {
	fprintf(stderr, "%s\n", error.what());
	return 1;
}
