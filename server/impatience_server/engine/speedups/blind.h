/* Blind play, as in bots/blind.py. */
#pragma once

#include "board.h"

typedef struct {
    int home, home_built, home_ahead, home_leads, build, build_drawn, build_rival, offers_place, shift,
        face_down, bares_playable, empties;
} Weights;

typedef struct {
    Weights weights;
    int noise;
    uint32_t salt; /* the CRC-32 of the salt and a colon */
} Player;

/* False when the player sees nothing left to try. */
bool choose(const Board *board, const Player *player, Move *move);
