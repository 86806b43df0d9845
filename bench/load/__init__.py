"""The server under load, beside its peers. Run `python -m bench.load --help`."""
