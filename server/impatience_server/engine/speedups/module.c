/* Carries boards and puzzles from Python, and answers back. _compiled.pyi describes the functions. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "blind.h"
#include "search.h"

static bool refuse(const char *reason) {
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, reason);
    return false;
}

/* Adds a card to `used`. As no card can come twice, no array of 52 can overflow. */
static bool is_new_card(Cards card, Cards *used) {
    if (count_of(card) != 1 || card & (*used | ~DECK)) return refuse("A card is unknown, or in two places.");
    *used |= card;
    return true;
}

/* The rank counts from 0, and the suit is its place in "CDHS". */
static Cards card_of(int rank, int suit) {
    return UINT64_C(1) << (4 * rank + 2 * ((rank + 1 + (suit == 1 || suit == 2)) % 2) + (suit >= 2));
}

static bool read_pile(PyObject *names, Board *board, int place, Cards *used) {
    static const char ranks[] = "A23456789TJQK", suits[] = "CDHScdhs";
    if (!PyTuple_Check(names)) return refuse("A pile must be a tuple.");
    Pile *pile = &board->piles[place];
    for (Py_ssize_t size = PyTuple_GET_SIZE(names), length, index = 0; index < size; index++) {
        PyObject *item = PyTuple_GET_ITEM(names, place == STOCK ? size - 1 - index : index);
        const char *name = PyUnicode_AsUTF8AndSize(item, &length);
        if (!name || length != 2) return refuse("A card's name has two letters.");
        const char *rank = memchr(ranks, Py_TOUPPER(name[0]), 13), *suit = memchr(suits, name[1], 8);
        Cards card = rank && suit ? card_of(rank - ranks, (suit - suits) % 4) : 0;
        if (!is_new_card(card, used)) return false;
        if (suit - suits >= 4) board->face_down |= card;
        pile->cards[pile->size++] = card;
    }
    return true;
}

static bool read_board(PyObject *source, Board *board) {
    PyObject *variant, *piles, *reserve, *stock, *waste;
    int home[4];
    if (!PyArg_ParseTuple(source, "OO!OOO(iiii)", &variant, &PyTuple_Type, &piles, &reserve, &stock, &waste,
                          &home[0], &home[1], &home[2], &home[3]))
        return false;
    if (PyTuple_GET_SIZE(piles) > MOST_PILES) return refuse("A board has seven piles at most.");
    board->width = PyTuple_GET_SIZE(piles);
    for (int suit = 0; suit < 4; suit++)
        for (int rank = 0; rank < home[suit] && rank < 13; rank++) board->home |= card_of(rank, suit);
    Cards used = board->home;
    for (int place = 0; place < board->width; place++)
        if (!read_pile(PyTuple_GET_ITEM(piles, place), board, place, &used)) return false;
    return read_pile(reserve, board, RESERVE, &used) && read_pile(stock, board, STOCK, &used) &&
           read_pile(waste, board, WASTE, &used);
}

/* Takes over the reference to `item`, which is NULL if it could not be made. */
static bool append(PyObject *list, PyObject *item) {
    bool done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return done;
}

static PyObject *text_of(Move move) {
    char text[5];
    return PyUnicode_FromStringAndSize(text, spell(move, text));
}

/* The names of a pile that has been read, with `face_down` for each card that is. */
static PyObject *shown_names(const Board *board, int place, PyObject *names, PyObject *face_down) {
    const Pile *pile = &board->piles[place];
    PyObject *list = PyList_New(pile->size);
    for (int index = 0; list && index < pile->size; index++)
        PyList_SET_ITEM(list, index,
                        Py_NewRef(shown(board, pile, index) ? PyTuple_GET_ITEM(names, index) : face_down));
    return list;
}

static PyObject *view(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source, *face_down;
    Board board = {0};
    int loose;
    if (!PyArg_ParseTuple(args, "O!pU", &PyTuple_Type, &source, &loose, &face_down) ||
        !read_board(source, &board))
        return NULL;
    board.loose = loose;
    PyObject *piles = PyList_New(0), *tableau = PyTuple_GET_ITEM(source, 1);
    for (int place = 0; piles && place < board.width; place++)
        if (!append(piles, shown_names(&board, place, PyTuple_GET_ITEM(tableau, place), face_down)))
            Py_CLEAR(piles);
    Move moves[MOST_MOVES];
    PyObject *texts = PyList_New(0);
    for (int index = 0, count = legal_moves(&board, moves); texts && index < count; index++)
        if (!append(texts, text_of(moves[index]))) Py_CLEAR(texts);
    PyObject *reserve = shown_names(&board, RESERVE, PyTuple_GET_ITEM(source, 2), face_down);
    return Py_BuildValue("NNNN", piles, reserve, texts, PyBool_FromLong(plainly_wins(&board)));
}

static PyObject *playout(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source, *moves;
    Board board = {0};
    Player player;
    Weights *w = &player.weights;
    int loose;
    if (!PyArg_ParseTuple(args, "O!p(iiiiiiiiiiii)iI", &PyTuple_Type, &source, &loose, &w->home,
                          &w->home_built, &w->home_ahead, &w->home_leads, &w->build, &w->build_drawn,
                          &w->build_rival, &w->offers_place, &w->shift, &w->face_down, &w->bares_playable,
                          &w->empties, &player.noise, &player.salt) ||
        !read_board(source, &board) || !(moves = PyList_New(0)))
        return NULL;
    board.loose = loose;
    for (Move move; moves && choose(&board, &player, &move); play(&board, move))
        if (!append(moves, text_of(move))) Py_CLEAR(moves);
    return Py_BuildValue("Ni", moves, count_of(board.home));
}

static bool read_cards(PyObject *list, Cards *cards, int *size, Cards *used) {
    for (*size = 0; *size < PyList_GET_SIZE(list); ++*size) {
        Cards card = PyLong_AsUnsignedLongLong(PyList_GET_ITEM(list, *size));
        if (!is_new_card(card, used)) return false;
        cards[*size] = card;
    }
    return true;
}

static bool read_table(PyObject *dict, Cards table[static 52], Cards *keys) {
    PyObject *key, *value;
    for (Py_ssize_t place = 0; PyDict_Next(dict, &place, &key, &value);) {
        Cards card = PyLong_AsUnsignedLongLong(key);
        if (!is_new_card(card, keys)) return false;
        table[index_of(card)] = PyLong_AsUnsignedLongLong(value) & DECK;
    }
    return !PyErr_Occurred();
}

static PyObject *answer(const Search *search, Verdict verdict) {
    if (verdict == NO_MEMORY) return PyErr_NoMemory();
    Step steps[MOST_STEPS];
    int length = verdict == WINNABLE ? search_win(search, steps) : 0;
    PyObject *list = PyList_New(0);
    for (const Step *step = steps; list && step < steps + length; step++)
        if (!append(list, Py_BuildValue("LL", (long long)step->card, (long long)step->onto))) Py_CLEAR(list);
    return Py_BuildValue("sN", verdict == WINNABLE ? "winnable" : verdict == LOST ? "lost" : "unknown", list);
}

static PyObject *search(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *talon, *reserve, *under, *frees, *may_go_on;
    unsigned long long waiting, home, free, movable, crossed;
    int loose, drawn, spaces;
    if (!PyArg_ParseTuple(args, "pO!iO!O!O!(KKKKKi)O", &loose, &PyList_Type, &talon, &drawn, &PyList_Type,
                          &reserve, &PyDict_Type, &under, &PyDict_Type, &frees, &waiting, &home, &free,
                          &movable, &crossed, &spaces, &may_go_on))
        return NULL;
    Puzzle puzzle = {
        .loose = loose, .drawn = drawn, .start = {waiting, home, free, movable, crossed, spaces}};
    Cards used = 0;
    if (!read_table(frees, puzzle.frees, &puzzle.dealt) || !read_table(under, puzzle.under, &used) ||
        !read_cards(talon, puzzle.talon, &puzzle.talon_size, &used) ||
        !read_cards(reserve, puzzle.reserve, &puzzle.reserve_size, &used))
        return NULL;
    if (drawn < 0 || used != waiting || waiting & home)
        return PyErr_Format(PyExc_ValueError, "The puzzle does not add up.");
    Search *state = search_new(&puzzle);
    if (!state) return PyErr_NoMemory();
    Verdict verdict;
    int goes_on = true;
    while (goes_on > 0 && (verdict = search_pass(state)) == UNKNOWN) {
        PyObject *reply = PyObject_CallFunction(may_go_on, "I", search_positions(state));
        goes_on = reply ? PyObject_IsTrue(reply) : -1;
        Py_XDECREF(reply);
    }
    PyObject *result = goes_on < 0 ? NULL : answer(state, verdict);
    search_free(state);
    return result;
}

static PyMethodDef functions[] = {
    {"view", view, METH_VARARGS, NULL},
    {"playout", playout, METH_VARARGS, NULL},
    {"search", search, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_compiled", .m_methods = functions};

PyMODINIT_FUNC PyInit__compiled(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "FINGERPRINT", FINGERPRINT) < 0) Py_CLEAR(module);
    return module;
}
