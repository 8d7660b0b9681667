"""The public Python interface beyond `Classifier`. docs/python.md describes it."""
