"""The offline HTML pages of plans and traces. Their scripts and styles are in viewer/."""
