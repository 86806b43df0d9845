"""The home of all that lasts: transactions, migrations, export and import. It knows no feature."""
