"""Problems made from other problems, each with a way back for its plans."""
