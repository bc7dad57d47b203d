"""The pages of a PDF, read in a process of their own. It starts for each file, so it imports little."""
