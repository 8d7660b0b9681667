"""The USPTO's weekly files and the official title lists, fetched over HTTP."""
