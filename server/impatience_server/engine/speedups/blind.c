#include "blind.h"

typedef struct {
    const Board *board;
    const Weights *weights;
    Cards tops, waste_top, due_home, waiting;
} Sight;

static Cards waiting_cards(const Board *board) {
    Cards waiting = top_of(board, WASTE) | top_of(board, RESERVE);
    for (const Pile *pile = board->piles; pile < board->piles + board->width; pile++)
        for (int index = pile->size - 1; shown(board, pile, index); index--)
            if (!is_built(board, pile, index)) {
                waiting |= shown(board, pile, index);
                if (!board->loose) break;
            }
    return waiting;
}

static bool is_playable(const Sight *sight, Cards card) {
    return card & (sight->due_home | children_of(sight->tops));
}

static int of_offering(const Sight *sight, Cards parent, Cards but) {
    return children_of(parent) & sight->waiting & ~but ? sight->weights->offers_place : 0;
}

static int of_home(const Sight *sight, Cards card, bool built) {
    const Weights *weights = sight->weights;
    int rank = index_of(card) / 4 + 1, fewest_home = index_of(sight->due_home) / 4;
    return (built ? weights->home_built : weights->home) + weights->home_ahead * (rank - fewest_home - 3) +
           (next_in_suit(card) & (sight->tops | sight->waste_top) ? weights->home_leads : 0);
}

static int of_building(const Sight *sight, Cards card, bool built, bool drawn) {
    const Weights *weights = sight->weights;
    if (built) return weights->shift;
    int merit = drawn ? weights->build_drawn + of_offering(sight, card, 0) : weights->build;
    return merit + (twin_of(card) & sight->waiting ? weights->build_rival : 0);
}

static int of_uncovering(const Sight *sight, const Pile *pile, int left, Cards card, bool drawn) {
    const Weights *weights = sight->weights;
    if (!left) return drawn ? 0 : weights->empties;
    Cards below = shown(sight->board, pile, left - 1);
    if (!below) {
        int face_down = 0;
        for (int index = 0; index < left; index++) face_down += !shown(sight->board, pile, index);
        bool playable = is_playable(sight, shown(sight->board, pile, left - 2));
        return weights->face_down * face_down + weights->bares_playable * playable;
    }
    if (drawn) return weights->bares_playable * (is_playable(sight, below) || below & children_of(card));
    return (below & sight->due_home ? weights->bares_playable : 0) + of_offering(sight, below, card);
}

static uint32_t crc_of_byte[256];

__attribute__((constructor)) static void fill_crc_of_byte(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
        crc_of_byte[byte] = crc;
    }
}

static uint32_t crc32_of(uint32_t before, const char *text, int length) {
    uint32_t crc = ~before;
    for (int index = 0; index < length; index++) crc = crc >> 8 ^ crc_of_byte[(crc ^ text[index]) & 0xFF];
    return ~crc;
}

/* In units of 2⁻³², so that this sum and Python's are both exact. */
static int64_t misjudged(const Player *player, int stock, Move move, int merit) {
    char text[8];
    int length = 0;
    if (stock > 9) text[length++] = '0' + stock / 10;
    text[length++] = '0' + stock % 10;
    text[length++] = ':';
    length += spell(move, text + length);
    uint64_t root = crc32_of(player->salt, text, length) + UINT64_C(0x9E3779B97F4A7C15);
    return merit * (INT64_C(1) << 32) + player->noise * (int64_t)(root * root >> 32);
}

/* Keeps those of the legal moves that are worth a thought, and returns how many they are. */
static int options(const Sight *sight, Move moves[static MOST_MOVES]) {
    const Board *board = sight->board;
    int kept = 0;
    for (const Move *move = moves, *end = moves + legal_moves(board, moves); move < end; move++) {
        const Pile *pile = &board->piles[move->source];
        int left = pile->size - move->count;
        if (move->target == HOME) {
            if (children_of(shown(board, pile, left)) & ~board->home) {
                moves[kept++] = *move;
                continue;
            }
            moves[0] = *move; /* nothing could be built on it, so there is nothing to weigh */
            return 1;
        }
        bool is_shift = move->source < WASTE && is_built(board, pile, left);
        if (!is_shift || (shown(board, pile, left - 1) & sight->due_home &&
                          !(top_of(board, move->target) & sight->due_home)))
            moves[kept++] = *move;
    }
    return kept;
}

bool choose(const Board *board, const Player *player, Move *move) {
    Sight sight = {board, &player->weights, 0, top_of(board, WASTE), next_home(board->home), 0};
    for (int pile = 0; pile < board->width; pile++) sight.tops |= top_of(board, pile);
    Move found[MOST_MOVES];
    int count = options(&sight, found);
    if (count) *move = found[0];
    if (count < 2) return count;
    sight.waiting = waiting_cards(board);
    int64_t best = INT64_MIN;
    for (const Move *option = found; option < found + count; option++) {
        int merit = 0;
        if (option->source != STOCK) {
            const Pile *pile = &board->piles[option->source];
            int left = pile->size - option->count;
            Cards card = shown(board, pile, left);
            bool drawn = option->source >= WASTE, built = !drawn && is_built(board, pile, left);
            merit = option->target == HOME ? of_home(&sight, card, built)
                                           : of_building(&sight, card, built, drawn);
            merit += of_uncovering(&sight, pile, left, card, drawn);
        }
        int64_t judged = misjudged(player, board->piles[STOCK].size, *option, merit);
        if (judged > best) best = judged, *move = *option;
    }
    return true;
}
