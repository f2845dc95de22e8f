// SPDX-License-Identifier: MIT
/*
 * A small image classifier on stock Arm NN. It knows nothing of pmupipe: it only
 * turns Arm NN's profiling on.
 *
 *   armnn_network [INFERENCES [FILE]]
 *
 * With FILE, Arm NN writes its own capture there instead. With 0 INFERENCES, it
 * runs until its standard input ends. NO_TIMELINE in the environment leaves it to
 * the server to turn the timeline on.
 */
#include <armnn/ArmNN.hpp>
#include <cstdio>
#include <cstdlib>
#include <poll.h>
#include <string>
#include <vector>

#ifdef __aarch64__
#define BACKENDS	"/usr/lib/aarch64-linux-gnu/armnn22"
#else
#define BACKENDS	"/usr/lib/x86_64-linux-gnu/armnn22"
#endif

using namespace armnn;

enum : unsigned int { SIDE = 16, CHANNELS = 3, FILTERS = 8, KERNEL = 3, CLASSES = 10 };
enum : unsigned int { INNER = SIDE - KERNEL + 1, FEATURES = INNER / 2 * (INNER / 2) * FILTERS };

static TensorInfo floats(const TensorShape &shape)
{
	return TensorInfo(shape, DataType::Float32);
}

static IConnectableLayer *chain(IConnectableLayer *previous, IConnectableLayer *layer,
				const TensorShape &output)
{
	previous->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
	layer->GetOutputSlot(0).SetTensorInfo(floats(output));
	return layer;
}

static INetworkPtr build_network(const std::vector<float> &weights)
{
	const ConstTensor filters(floats({ FILTERS, KERNEL, KERNEL, CHANNELS }), weights.data());
	const ConstTensor matrix(floats({ FEATURES, CLASSES }), weights.data());
	INetworkPtr network = INetwork::Create();
	IConnectableLayer *last = network->AddInputLayer(0, "input");
	Convolution2dDescriptor convolution;
	ActivationDescriptor relu;
	Pooling2dDescriptor pool;

	convolution.m_StrideX = 1;
	convolution.m_StrideY = 1;
	convolution.m_DataLayout = DataLayout::NHWC;
	relu.m_Function = ActivationFunction::ReLu;
	pool.m_PoolWidth = 2;
	pool.m_PoolHeight = 2;
	pool.m_StrideX = 2;
	pool.m_StrideY = 2;
	pool.m_DataLayout = DataLayout::NHWC;

	last->GetOutputSlot(0).SetTensorInfo(floats({ 1, SIDE, SIDE, CHANNELS }));
	last = chain(last, network->AddConvolution2dLayer(convolution, filters, EmptyOptional(), "conv"),
		     { 1, INNER, INNER, FILTERS });
	last = chain(last, network->AddActivationLayer(relu, "relu"), { 1, INNER, INNER, FILTERS });
	last = chain(last, network->AddPooling2dLayer(pool, "pool"),
		     { 1, INNER / 2, INNER / 2, FILTERS });
	last = chain(last, network->AddFullyConnectedLayer({}, matrix, EmptyOptional(), "dense"),
		     { 1, CLASSES });
	last = chain(last, network->AddSoftmaxLayer({}, "softmax"), { 1, CLASSES });
	last->GetOutputSlot(0).Connect(network->AddOutputLayer(0, "output")->GetInputSlot(0));
	return network;
}

static IRuntimePtr create_runtime(const char *file)
{
	IRuntime::CreationOptions options;

	options.m_DynamicBackendsPath = BACKENDS;
	options.m_ProfilingOptions.m_EnableProfiling = true;
	options.m_ProfilingOptions.m_TimelineEnabled = !getenv("NO_TIMELINE");
	if (file) {
		options.m_ProfilingOptions.m_FileOnly = true;
		options.m_ProfilingOptions.m_OutgoingCaptureFile = file;
	}
	return IRuntime::Create(options);
}

int main(int argc, char **argv)
{
	std::vector<float> weights(size_t(FEATURES) * CLASSES, 0.01F), scores(CLASSES);
	std::vector<float> image(size_t(SIDE) * SIDE * CHANNELS, 1);
	unsigned long wanted = argc > 1 ? std::stoul(argv[1]) : 20, done = 0;
	IRuntimePtr runtime = create_runtime(argc > 2 ? argv[2] : nullptr);
	struct pollfd input = { wanted ? -1 : 0, POLLIN, 0 };
	NetworkId id;

	if (runtime->LoadNetwork(id, Optimize(*build_network(weights), { "CpuRef" },
					      runtime->GetDeviceSpec())) != Status::Success)
		return 1;
	/* The pause lets Arm NN's sender catch up: it throws when it runs out of buffers. */
	while ((!wanted || done < wanted) && !poll(&input, 1, 10)) {
		runtime->EnqueueWorkload(id,
					 { { 0, { runtime->GetInputTensorInfo(id, 0), image.data() } } },
					 { { 0, { runtime->GetOutputTensorInfo(id, 0), scores.data() } } });
		if (!done++)
			fputs("running\n", stderr);
	}
	printf("%lu inferences\n", done);
	return 0;
}
