"""The lasting data that features build on: players, races, ratings and sealed deals. All of it is SQL."""
