// SPDX-License-Identifier: MIT
/*
 * pmupipe._native: spans for "with", on the stable ABI. The interpreter's lock guards all of
 * its state. Within an event loop, pmupipe._tasks takes over.
 */
#define Py_LIMITED_API 0x030a0000
#include <Python.h>
#include <pmupipe.h>
#include <pthread.h>
#include <stdbool.h>

#define CACHE_BITS	10
#define MAX_UNIT_BYTES	20

enum edge { ENTER, EXIT, NR_EDGES };

/* Also one that nobody wanted, so that each exit finds its own when a recorder comes. */
struct open_run {
	pthread_t thread;
	uint64_t token;
};

/* One serves any number of runs, in any threads. */
struct span {
	PyObject base;
	PyObject *text;
	const struct pmupipe_name *name;	/* NULL until it is wanted */
	PyObject *edges[NR_EDGES];		/* its bound methods */
	struct open_run *runs;
	size_t nr_runs, room;
	size_t nr_in_tasks;
};

/* Gives "with" a method that is bound already. Binding two would cost more than all the rest. */
struct edge_descriptor {
	PyObject base;
	PyObject *unbound;
	enum edge edge;
};

static PyTypeObject *span_type;
static PyObject *asyncio_text, *get_running_loop;
static struct span *cache[1U << CACHE_BITS];	/* by the address of their text */

static const struct pmupipe_name *intern(PyObject *text)
{
	PyObject *bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
	const struct pmupipe_name *name = bytes ? pmupipe_intern(PyBytes_AsString(bytes)) : NULL;

	Py_XDECREF(bytes);
	return name;
}

static bool is_in_event_loop(void)
{
	PyObject *module, *loop;
	bool is_running;

	if (!get_running_loop) {
		module = PyDict_GetItem(PyImport_GetModuleDict(), asyncio_text);
		if (!module)
			return false;
		get_running_loop = PyObject_GetAttrString(module, "_get_running_loop");
	}
	loop = get_running_loop ? PyObject_CallNoArgs(get_running_loop) : NULL;
	if (!loop)
		PyErr_Clear();
	is_running = loop && loop != Py_None;
	Py_XDECREF(loop);
	return is_running;
}

/* @second may be NULL. */
static PyObject *call_python(const char *module_name, const char *name, PyObject *first,
			     PyObject *second)
{
	PyObject *module = PyImport_ImportModule(module_name);
	PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
	PyObject *result = function ? PyObject_CallFunctionObjArgs(function, first, second, NULL) :
				      NULL;

	Py_XDECREF(function);
	Py_XDECREF(module);
	return result;
}

static bool make_room(struct span *span)
{
	struct open_run *runs = PyMem_Realloc(span->runs, (2 * span->room + 1) * sizeof(*runs));

	if (!runs)
		return false;
	span->runs = runs;
	span->room = 2 * span->room + 1;
	return true;
}

static PyObject *span_enter(PyObject *self, PyObject *unused)
{
	struct span *span = (struct span *)self;
	bool is_wanted = PMUPIPE_IS_WANTED_();
	struct open_run *run;

	if (is_wanted) {
		span->name = span->name ?: intern(span->text);
		if (!span->name)
			return NULL;
		if (is_in_event_loop()) {
			span->nr_in_tasks++;
			return call_python("pmupipe._tasks", "enter", self, NULL);
		}
	}
	if (span->nr_runs == span->room && !make_room(span))
		return PyErr_NoMemory();
	run = &span->runs[span->nr_runs++];
	run->thread = pthread_self();
	run->token = is_wanted ? pmupipe_span_begin_interned(span->name) : 0;
	Py_RETURN_NONE;
}

/* The thread's latest. A generator may have moved to a thread that has none. */
static uint64_t take_run(struct span *span)
{
	size_t last = --span->nr_runs, i = last;
	uint64_t token;

	while (i && !pthread_equal(span->runs[i].thread, pthread_self()))
		i--;
	token = span->runs[i].token;
	for (; i < last; i++)
		span->runs[i] = span->runs[i + 1];
	return token;
}

static PyObject *span_exit(PyObject *self, PyObject *const *arguments, Py_ssize_t nr)
{
	struct span *span = (struct span *)self;
	uint64_t token;

	if (span->nr_in_tasks && is_in_event_loop()) {
		PyObject *has_left = call_python("pmupipe._tasks", "leave", self, NULL);

		if (!has_left)
			return NULL;
		Py_DECREF(has_left);
		if (has_left == Py_True) {
			span->nr_in_tasks--;
			Py_RETURN_NONE;
		}
	}
	token = span->nr_runs ? take_run(span) : 0;
	if (token)
		pmupipe_span_end(token);
	Py_RETURN_NONE;
}

static PyObject *span_begin(PyObject *self, PyObject *unused)
{
	const struct pmupipe_name *name = ((struct span *)self)->name;

	return PyLong_FromUnsignedLongLong(name ? pmupipe_span_begin_interned(name) : 0);
}

static PyMethodDef span_methods[] = {
	[ENTER] = { "__enter__", span_enter, METH_NOARGS },
	[EXIT] = { "__exit__", (PyCFunction)(void (*)(void))span_exit, METH_FASTCALL },
	{ "_begin", span_begin, METH_NOARGS },
	{},
};

static PyObject *span_call(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	PyObject *function;

	if (!PyArg_ParseTuple(arguments, "O:span", &function))
		return NULL;
	return call_python("pmupipe._decorator", "decorate", function, self);
}

static int span_traverse(PyObject *self, visitproc visit, void *arg)
{
	Py_VISIT(((struct span *)self)->edges[ENTER]);
	Py_VISIT(((struct span *)self)->edges[EXIT]);
	return 0;
}

static int span_clear(PyObject *self)
{
	Py_CLEAR(((struct span *)self)->edges[ENTER]);
	Py_CLEAR(((struct span *)self)->edges[EXIT]);
	return 0;
}

static void span_free(PyObject *self)
{
	struct span *span = (struct span *)self;

	PyObject_GC_UnTrack(self);
	span_clear(self);
	Py_XDECREF(span->text);
	PyMem_Free(span->runs);
	PyObject_GC_Del(self);
	Py_DECREF(span_type);
}

__attribute__((noinline)) static PyObject *new_span(PyObject *text, struct span **slot)
{
	struct span *span, *before;

	if (!PyUnicode_Check(text) && PyCallable_Check(text))
		return call_python("pmupipe._decorator", "decorate", text, NULL);
	if (!PyUnicode_Check(text))
		return PyErr_Format(PyExc_TypeError, "a span's name is a str, and not %R", text);
	span = (struct span *)PyType_GenericAlloc(span_type, 0);
	if (!span)
		return NULL;
	span->text = Py_NewRef(text);
	for (int edge = 0; edge < NR_EDGES; edge++) {
		span->edges[edge] = PyCFunction_NewEx(&span_methods[edge], &span->base, NULL);
		if (!span->edges[edge]) {
			Py_DECREF(span);
			return NULL;
		}
	}
	before = *slot;
	*slot = (struct span *)Py_NewRef(&span->base);
	Py_XDECREF(before);
	return &span->base;
}

static PyObject *get_span(PyObject *module, PyObject *text)
{
	struct span **slot = &cache[(uintptr_t)text * UINT64_C(0x9e3779b97f4a7c15) >>
				    (64 - CACHE_BITS)];

	if (!*slot || (*slot)->text != text)
		return new_span(text, slot);
	Py_INCREF(*slot);
	return &(*slot)->base;
}

static PyObject *get_edge(PyObject *self, PyObject *object, PyObject *type)
{
	const struct edge_descriptor *descriptor = (void *)self;
	PyObject *method = object && Py_IS_TYPE(object, span_type) ?
			   ((struct span *)object)->edges[descriptor->edge] : NULL;

	method = method ?: descriptor->unbound;
	Py_INCREF(method);
	return method;
}

/* What is wrong is refused whether anybody listens or not. */
static PyObject *add_here(PyObject *module, PyObject *arguments)
{
	const char *unit;
	long long amount;

	if (!PyArg_ParseTuple(arguments, "sL:add", &unit, &amount))
		return NULL;
	if (strlen(unit) > MAX_UNIT_BYTES || amount < 0)
		return PyErr_Format(PyExc_ValueError,
				    "give a unit of up to %d bytes, and an amount of 0 or more",
				    MAX_UNIT_BYTES);
	if (PMUPIPE_IS_WANTED_())
		pmupipe_span_add(pmupipe_intern(unit), amount);
	Py_RETURN_NONE;
}

static PyObject *add(PyObject *module, PyObject *arguments)
{
	if (PMUPIPE_IS_WANTED_() && is_in_event_loop())
		return call_python("pmupipe._tasks", "add", arguments, NULL);
	return add_here(module, arguments);
}

static PyObject *end(PyObject *module, PyObject *token)
{
	pmupipe_span_end(PyLong_AsUnsignedLongLongMask(token));
	Py_RETURN_NONE;
}

static PyObject *suspend(PyObject *module, PyObject *token)
{
	pmupipe_span_suspend(PyLong_AsUnsignedLongLongMask(token));
	Py_RETURN_NONE;
}

static PyObject *current(PyObject *module, PyObject *unused)
{
	return PyLong_FromVoidPtr((void *)pmupipe_span_current());
}

static PyObject *adopt(PyObject *module, PyObject *handle)
{
	return PyLong_FromUnsignedLongLong(pmupipe_span_adopt(PyLong_AsVoidPtr(handle)));
}

static bool replace_edges(void)
{
	static PyType_Slot slots[] = { { Py_tp_descr_get, get_edge }, {} };
	static PyType_Spec spec = {
		"pmupipe._Edge", sizeof(struct edge_descriptor), 0,
		Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots,
	};
	PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);

	for (int edge = 0; type && edge < NR_EDGES; edge++) {
		struct edge_descriptor *descriptor = (void *)PyType_GenericAlloc(type, 0);
		const char *name = span_methods[edge].ml_name;

		if (!descriptor)
			return false;
		descriptor->edge = edge;
		descriptor->unbound = PyObject_GetAttrString((PyObject *)span_type, name);
		if (!descriptor->unbound ||
		    PyObject_SetAttrString((PyObject *)span_type, name, &descriptor->base))
			return false;
	}
	return type;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
	static PyMethodDef functions[] = {
		{ "span", get_span, METH_O, "A span of that name, for 'with' or as a decorator." },
		{ "add", add, METH_VARARGS, "Adds an amount of a unit to the innermost span." },
		{ "_add_here", add_here, METH_VARARGS },
		{ "_end", end, METH_O },
		{ "_suspend", suspend, METH_O },
		{ "_current", current, METH_NOARGS },
		{ "_adopt", adopt, METH_O },
		{},
	};
	static PyModuleDef definition = {
		PyModuleDef_HEAD_INIT, "pmupipe._native", NULL, -1, functions,
	};
	static PyType_Slot slots[] = {
		{ Py_tp_methods, span_methods }, { Py_tp_call, span_call },
		{ Py_tp_traverse, span_traverse }, { Py_tp_clear, span_clear },
		{ Py_tp_dealloc, span_free }, {},
	};
	static PyType_Spec spec = {
		"pmupipe.Span", sizeof(struct span), 0,
		Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots,
	};
	PyObject *module;

	asyncio_text = PyUnicode_InternFromString("_asyncio");
	span_type = asyncio_text ? (PyTypeObject *)PyType_FromSpec(&spec) : NULL;
	module = span_type && replace_edges() ? PyModule_Create(&definition) : NULL;
	if (module && PyModule_AddObjectRef(module, "Span", (PyObject *)span_type))
		Py_CLEAR(module);
	return module;
}
