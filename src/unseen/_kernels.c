/* The inner loops, on Python's stable ABI. Each has a twin in kernels.py, which says what it does.
 *
 * Arrays come as buffers. Their types and sizes are checked, and so is every index before its use.
 * No Python object is touched while a loop runs, so other threads may go on meanwhile.
 */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ARRAYS 1024
#define LANES 8 /* rows that walk a tree in step, so that their loads overlap */

typedef int64_t Index;

typedef struct {
    Py_buffer views[MOST_ARRAYS];
    int count, has_failed;
} Arrays;

static int fail(Arrays *arrays, PyObject *kind, const char *text) {
    if (!arrays->has_failed) PyErr_SetString(kind, text);
    return arrays->has_failed = 1;
}

/* `formats` lists the codes of the struct module that will do. A size below 0 is filled in. */
static void *take(Arrays *arrays, PyObject *object, const char *formats, Py_ssize_t item,
                  Index *size, int flags) {
    if (arrays->has_failed) return NULL;
    if (arrays->count == MOST_ARRAYS) return fail(arrays, PyExc_ValueError, "too many arrays"), NULL;
    Py_buffer *view = &arrays->views[arrays->count];
    if (PyObject_GetBuffer(object, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | flags) < 0)
        return arrays->has_failed = 1, NULL;
    arrays->count++;
    const char *format = view->format ? view->format : "B";
    if (view->itemsize != item || strlen(format) != 1 || !strchr(formats, format[0]) ||
        (view->len && (uintptr_t)view->buf % item))
        return fail(arrays, PyExc_TypeError, "an array has the wrong type"), NULL;
    if (*size >= 0 && view->len / item != *size)
        return fail(arrays, PyExc_ValueError, "an array has the wrong size"), NULL;
    *size = view->len / item;
    return view->buf;
}

#define FLOATS(object, size, flags) ((double *)take(&arrays, object, "d", 8, &size, flags))
#define INDICES(object, size, flags) ((Index *)take(&arrays, object, "lq", 8, &size, flags))
#define HASHES(object, size, flags) ((uint64_t *)take(&arrays, object, "LQ", 8, &size, flags))
#define BYTES(object, size, flags) ((uint8_t *)take(&arrays, object, "B?", 1, &size, flags))
#define READ 0
#define WRITE PyBUF_WRITABLE

static void check_below(Arrays *arrays, const Index *values, Index count, Index limit) {
    if (arrays->has_failed) return;
    int is_outside = 0;
    for (Index at = 0; at < count; at++) is_outside |= (uint64_t)values[at] >= (uint64_t)limit;
    if (is_outside) fail(arrays, PyExc_IndexError, "an index is out of bounds");
}

/* Lets go of the arrays. It gives the result, or NULL after a failure. */
static PyObject *finish(Arrays *arrays, Index result) {
    while (arrays->count) PyBuffer_Release(&arrays->views[--arrays->count]);
    return arrays->has_failed ? NULL : PyLong_FromLongLong(result);
}

#define BEGIN Arrays arrays; arrays.count = arrays.has_failed = 0

static uint64_t mixed(uint64_t number) {
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9u;
    number = (number ^ number >> 27) * 0x94D049BB133111EBu;
    return number ^ number >> 31;
}

/* Hashes */

static uint32_t crc_table[256];

enum { IGNORED, PARTING, KEPT };

static int is_digit(uint8_t byte) { return (uint8_t)(byte - '0') < 10; }

/* Whether it may be a word for a blank or a truth value, or a float with many digits. */
static int may_be_respelt(const uint8_t *cell, Index length) {
    if (length && length <= 8 && memchr("nft<\\", cell[0], 6)) return 1;
    int points = 0, exponents = 0;
    Index decimals = 0;
    for (Index at = 0; at < length; at++) {
        if (is_digit(cell[at])) decimals += points;
        else if (cell[at] == '.') points++;
        else if (cell[at] == 'e') exponents++;
        else if (cell[at] != '+' && (cell[at] != '-' || (at && cell[at - 1] != 'e'))) return 0;
    }
    return points < 2 && exponents < 2 && (exponents || decimals >= 9);
}

static uint64_t hash_of(const uint8_t *cell, Index length, const uint8_t *roles) {
    uint32_t crc = 0xFFFFFFFFu;
    uint64_t sum = 0;
    for (Index at = 0, closing = -1; at < length; at++) {
        int role = at == closing ? PARTING : roles[cell[at]];
        if (cell[at] == '.' && at != closing && at + 2 < length && is_digit(cell[at + 1])) {
            Index after = at + 2 + is_digit(cell[at + 2]);
            if (after < length && cell[after] == '.') role = PARTING, closing = after;
        }
        if (role == PARTING) sum += mixed((uint32_t)~crc), crc = 0xFFFFFFFFu;
        else crc = role == KEPT ? crc_table[(crc ^ cell[at]) & 0xFF] ^ crc >> 8 : crc;
    }
    return mixed(sum + mixed((uint32_t)~crc));
}

static PyObject *cell_hashes(PyObject *module, PyObject *arguments) {
    PyObject *a, *b, *c, *d;
    unsigned char end;
    if (!PyArg_ParseTuple(arguments, "ObOOO", &a, &end, &b, &c, &d)) return NULL;
    BEGIN;
    Index length = -1, bytes = 256, count = -1, done = 0, start = 0;
    const uint8_t *data = BYTES(a, length, READ), *roles = BYTES(b, bytes, READ), *stop;
    uint64_t *hashes = HASHES(c, count, WRITE);
    uint8_t *doubtful = BYTES(d, count, WRITE);
    if (arrays.has_failed) return finish(&arrays, 0);
    Py_BEGIN_ALLOW_THREADS
    while (done < count && start < length && (stop = memchr(data + start, end, length - start))) {
        hashes[done] = hash_of(data + start, stop - data - start, roles);
        doubtful[done++] = may_be_respelt(data + start, stop - data - start);
        start = stop - data + 1;
    }
    Py_END_ALLOW_THREADS
    if (done < count || start < length) fail(&arrays, PyExc_ValueError, "an array has the wrong size");
    return finish(&arrays, 0);
}

static PyObject *row_hashes(PyObject *module, PyObject *arguments) {
    PyObject *a, *b;
    if (!PyArg_ParseTuple(arguments, "OO", &a, &b)) return NULL;
    BEGIN;
    Index count = -1;
    const double *values = FLOATS(a, count, READ);
    uint64_t *hashes = HASHES(b, count, WRITE);
    for (Index at = 0; at < count && !arrays.has_failed; at++) {
        double value = values[at] == values[at] ? values[at] + 0.0 : -0.5;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits ^= hashes[at];
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9u;
        hashes[at] = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9u;
    }
    return finish(&arrays, 0);
}

/* Codes and counts */

static PyObject *codes(PyObject *module, PyObject *arguments) {
    PyObject *a, *b, *c;
    if (!PyArg_ParseTuple(arguments, "OOO", &a, &b, &c)) return NULL;
    BEGIN;
    Index size = -1, count = -1;
    const double *axis = FLOATS(a, size, READ), *values = FLOATS(b, count, READ);
    Index *found = INDICES(c, count, WRITE);
    if (arrays.has_failed) return finish(&arrays, 0);
    Py_BEGIN_ALLOW_THREADS
    for (Index at = 0; at < count; at++) {
        double value = values[at];
        Index low = 0;
        for (Index left = size; left > 1; left -= left / 2)
            low += (axis[low + left / 2] <= value) * (left / 2);
        found[at] = size && axis[low] == value ? low : size + (value != value);
    }
    Py_END_ALLOW_THREADS
    return finish(&arrays, 0);
}

static PyObject *before_real(PyObject *module, PyObject *arguments) {
    PyObject *a, *b, *c, *d;
    if (!PyArg_ParseTuple(arguments, "OOOO", &a, &b, &c, &d)) return NULL;
    BEGIN;
    Index height = -1, count = -1, flags = -1;
    const uint8_t *are_real = BYTES(c, height, READ);
    const Index *order = INDICES(b, count, READ);
    Index *counts = INDICES(d, flags, WRITE), width = flags / 8;
    if (flags % 8 || height > INT32_MAX || width > INT32_MAX)
        fail(&arrays, PyExc_ValueError, "an array has the wrong size");
    Index cells = arrays.has_failed ? 0 : height * width;
    const uint8_t *bits = BYTES(a, cells, READ);
    check_below(&arrays, order, count, height);
    for (Index byte = 0; byte < width && !arrays.has_failed; byte++) {
        uint8_t unseen = 0xFF;
        for (Index at = 0; at < count && unseen; at++) {
            uint8_t own = bits[order[at] * width + byte] & unseen;
            if (!own) continue;
            if (are_real[order[at]]) unseen &= ~own;
            else for (int bit = 0; bit < 8; bit++) counts[8 * byte + bit] += own >> (7 - bit) & 1;
        }
    }
    return finish(&arrays, 0);
}

/* Walking trees */

typedef struct {
    double low, high;
    const double *column;
    Index child;
} Node;

static void walk(const Node *nodes, const Index *rows, const Index *trees, Index count, Index *ends) {
    for (Index start = 0; start < count; start += LANES) {
        int lanes = count - start < LANES ? (int)(count - start) : LANES;
        Index at[LANES], moved = 1;
        memcpy(at, trees + start, lanes * sizeof(Index));
        while (moved) {
            moved = 0;
            for (int lane = 0; lane < lanes; lane++) {
                const Node *node = &nodes[at[lane]];
                double value = node->column[rows[start + lane]];
                Index next = node->child + ((value < node->high) & (value >= node->low));
                moved |= next ^ at[lane];
                at[lane] = next;
            }
        }
        memcpy(ends + start, at, lanes * sizeof(Index));
    }
}

static PyObject *leaves(PyObject *module, PyObject *arguments) {
    PyObject *given, *a, *b, *c, *d, *e, *f, *g;
    if (!PyArg_ParseTuple(arguments, "O!OOOOOOO", &PyTuple_Type, &given, &a, &b, &c, &d, &e, &f, &g))
        return NULL;
    BEGIN;
    Index width = PyTuple_Size(given), height = -1, count = -1, size = -1;
    const Index *rows = INDICES(a, count, READ), *trees = INDICES(b, count, READ);
    const Index *features = INDICES(c, size, READ);
    const double *lows = FLOATS(d, size, READ), *highs = FLOATS(e, size, READ);
    const Index *children = INDICES(f, size, READ);
    Index *ends = INDICES(g, count, WRITE);
    const double *columns[MOST_ARRAYS];
    for (Index at = 0; at < width && !arrays.has_failed; at++)
        columns[at] = FLOATS(PyTuple_GetItem(given, at), height, READ);
    check_below(&arrays, features, size, width);
    check_below(&arrays, rows, count, height < 0 ? 0 : height);
    check_below(&arrays, trees, count, size);
    Node *nodes = arrays.has_failed ? NULL : malloc((size + 1) * sizeof(Node));
    if (!nodes) fail(&arrays, PyExc_MemoryError, "no memory for the trees");
    for (Index at = 0; at < size && !arrays.has_failed; at++) {
        /* Every walk ends, since a child comes after its parent and no row leaves a leaf. */
        int is_leaf = children[at] == at && highs[at] == -INFINITY;
        if (!is_leaf && (children[at] <= at || children[at] >= size - 1))
            fail(&arrays, PyExc_IndexError, "an index is out of bounds");
        nodes[at] = (Node){lows[at], highs[at], columns[features[at]], children[at]};
    }
    if (!arrays.has_failed) {
        Py_BEGIN_ALLOW_THREADS
        walk(nodes, rows, trees, count, ends);
        Py_END_ALLOW_THREADS
    }
    free(nodes);
    return finish(&arrays, 0);
}

/* Growing trees */

#define MOST_TRIES 256

typedef struct {
    const double *features, *values, *thresholds;
    const Index *classes;
    const uint8_t *are_words; /* or NULL */
    Index width, kinds, tries, least_split, least_leaf, deepest;
    uint64_t seed;
    Index *split_features, *children;
    double *lows, *highs, *means, *gains;
    double *parts; /* for each class and try, the sum of the values inside */
} Growing;

static double uniform(uint64_t number) {
    return (double)(mixed((number + 1) * 0x9E3779B97F4A7C15u) >> 11) / 9007199254740992.0;
}

/* Sets the node's split to the best of some random ones, unless none gains anything. */
static void split(const Growing *g, Index node, const Index *rows, Index count, const double *sums) {
    Index tried[MOST_TRIES], tries = g->tries;
    double lows[MOST_TRIES], highs[MOST_TRIES], within[MOST_TRIES], total = 0, best = 1e-9;
    for (Index way = 0; way < tries; way++) {
        uint64_t turn = (g->seed << 40) + 2 * (node * tries + way);
        double chance = uniform(turn);
        Index feature = 0, member = (Index)(uniform(turn + 1) * count);
        for (Index at = 0; at < g->width - 1; at++) feature += g->thresholds[at] < chance;
        double value = g->features[rows[member] * g->width + feature];
        int is_closed = g->are_words && way % 2 == 0;
        tried[way] = feature, within[way] = 0;
        lows[way] = is_closed && g->are_words[feature] ? value : -INFINITY;
        highs[way] = is_closed ? nextafter(value, INFINITY) : value;
    }
    memset(g->parts, 0, g->kinds * tries * sizeof(double));
    for (Index at = 0; at < count; at++) {
        const double *cells = g->features + rows[at] * g->width, value = g->values[rows[at]];
        double *restrict parts = g->parts + g->classes[rows[at]] * tries;
        for (Index way = 0; way < tries; way++) {
            double cell = cells[tried[way]];
            double inside = (cell < highs[way] ? 1.0 : 0.0) * (cell >= lows[way] ? 1.0 : 0.0);
            within[way] += inside, parts[way] += inside * value;
        }
    }
    for (Index kind = 0; kind < g->kinds; kind++) total += sums[kind] * sums[kind];
    for (Index way = 0; way < tries; way++) {
        double inner = 0, outer = 0, without = count - within[way];
        if (within[way] < g->least_leaf || without < g->least_leaf) continue;
        for (Index kind = 0; kind < g->kinds; kind++) {
            double part = g->parts[kind * tries + way], rest = sums[kind] - part;
            inner += part * part, outer += rest * rest;
        }
        double gain = inner / within[way] + outer / without - total / count;
        if (gain > best) {
            g->gains[node] = best = gain, g->split_features[node] = tried[way];
            g->lows[node] = lows[way], g->highs[node] = highs[way];
        }
    }
}

/* Each node's rows lie together in `rows`. It gives the number of nodes. */
static Index grow_all(const Growing *g, Index *rows, Index trees, Index each, Index *scratch) {
    Index room = 2 * trees * each, size = trees;
    Index *starts = scratch, *counts = starts + room, *depths = counts + room, *inner = depths + room;
    for (Index node = 0; node < trees; node++)
        starts[node] = node * each, counts[node] = each, depths[node] = 0;
    for (Index node = 0; node < size; node++) {
        Index *own = rows + starts[node], count = counts[node], present = 0, outside = 0, inside = 0;
        double *sums = memset(g->means + node * g->kinds, 0, g->kinds * sizeof(double));
        for (Index at = 0; at < count; at++) sums[g->classes[own[at]]] += g->values[own[at]];
        for (Index kind = 0; kind < g->kinds; kind++) present += sums[kind] != 0;
        g->split_features[node] = 0, g->children[node] = node, g->gains[node] = 0;
        g->lows[node] = g->highs[node] = -INFINITY;
        if (count >= g->least_split && depths[node] < g->deepest && present >= (g->kinds > 1) + 1)
            split(g, node, own, count, sums);
        for (Index kind = 0; kind < g->kinds; kind++) sums[kind] /= count;
        if (g->gains[node] == 0) continue;
        for (Index at = 0; at < count; at++) {
            Index row = own[at];
            double cell = g->features[row * g->width + g->split_features[node]];
            int is_inside = (cell < g->highs[node]) & (cell >= g->lows[node]);
            inner[inside] = own[outside] = row;
            inside += is_inside, outside += !is_inside;
        }
        memcpy(own + outside, inner, inside * sizeof(Index));
        /* Both sides have a row, so a tree has fewer than twice as many nodes as rows. */
        g->children[node] = size, depths[size] = depths[size + 1] = depths[node] + 1;
        starts[size] = starts[node], counts[size++] = outside;
        starts[size] = starts[node] + outside, counts[size++] = inside;
    }
    return size;
}

static PyObject *grow(PyObject *module, PyObject *arguments) {
    PyObject *a, *b, *c, *d, *e, *f, *out[6];
    long long trees, kinds, tries, least_split, least_leaf, deepest, seed;
    if (!PyArg_ParseTuple(arguments, "OOOOOO(LLLLLLL)(OOOOOO)", &a, &b, &c, &d, &e, &f, &trees,
                          &kinds, &tries, &least_split, &least_leaf, &deepest, &seed, out, out + 1,
                          out + 2, out + 3, out + 4, out + 5))
        return NULL;
    BEGIN;
    Growing g = {.kinds = kinds, .tries = tries, .least_split = least_split,
                 .least_leaf = least_leaf, .deepest = deepest, .seed = seed};
    Index height = -1, count = -1, gaps = -1, size = 0;
    g.values = FLOATS(b, height, READ), g.classes = INDICES(c, height, READ);
    Index *rows = INDICES(d, count, WRITE);
    g.thresholds = FLOATS(e, gaps, READ), g.width = gaps + 1;
    if (trees < 1 || count < trees || count % trees || count > INT32_MAX || height > INT32_MAX ||
        g.width > INT32_MAX || kinds < 1 || kinds > INT32_MAX / 2 || tries < 1 ||
        tries > MOST_TRIES || least_leaf < 1) {
        fail(&arrays, PyExc_ValueError, "a size is out of range");
        return finish(&arrays, 0);
    }
    Index cells = height * g.width, room = 2 * count, sums = room * kinds;
    g.features = FLOATS(a, cells, READ), g.are_words = f == Py_None ? NULL : BYTES(f, g.width, READ);
    g.split_features = INDICES(out[0], room, WRITE), g.lows = FLOATS(out[1], room, WRITE);
    g.highs = FLOATS(out[2], room, WRITE), g.children = INDICES(out[3], room, WRITE);
    g.means = FLOATS(out[4], sums, WRITE), g.gains = FLOATS(out[5], room, WRITE);
    check_below(&arrays, rows, count, height);
    check_below(&arrays, g.classes, height, kinds);
    if (arrays.has_failed) return finish(&arrays, 0);
    Index *scratch = calloc(3 * room + count + 1, sizeof(Index));
    g.parts = calloc(kinds * tries, sizeof(double));
    if (scratch && g.parts) {
        Py_BEGIN_ALLOW_THREADS
        size = grow_all(&g, rows, trees, count / trees, scratch);
        Py_END_ALLOW_THREADS
    } else {
        fail(&arrays, PyExc_MemoryError, "no memory for the trees");
    }
    free(scratch), free(g.parts);
    return finish(&arrays, size);
}

static PyMethodDef methods[] = {
    {"cell_hashes", cell_hashes, METH_VARARGS, NULL},
    {"row_hashes", row_hashes, METH_VARARGS, NULL},
    {"codes", codes, METH_VARARGS, NULL},
    {"before_real", before_real, METH_VARARGS, NULL},
    {"leaves", leaves, METH_VARARGS, NULL},
    {"grow", grow, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kernels", NULL, 0, methods};

PyMODINIT_FUNC PyInit__kernels(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320u;
        crc_table[byte] = crc;
    }
    return PyModule_Create(&definition);
}
